-- The latest run of one scenario on each runtime, grouped by outcome and log.
WITH latest AS (
    SELECT max(run_id) AS run_id, runtime, outcome
    FROM runs
    WHERE scenario = (SELECT scenario FROM runs
                      WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs)))
    GROUP BY runtime
    ORDER BY runtime)
SELECT group_concat(runtime, ' ') AS runtimes, outcome,
       (SELECT group_concat(detail, ' | ')
        FROM (SELECT detail FROM events WHERE run_id = latest.run_id AND kind = 'log' ORDER BY seq)
       ) AS log
FROM latest
GROUP BY outcome, log
ORDER BY runtimes;
