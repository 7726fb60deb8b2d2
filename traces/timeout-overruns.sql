-- For each timeout in the source: how often it ran out, and the longest wait past its deadline.
SELECT coroutine, line, count(*) AS times, count(fired_seq) AS ran_out,
       sum(result = 'timed_out') AS timeout_errors, max(overrun_ns) / 1e9 AS worst_overrun_seconds
FROM timeouts
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
GROUP BY file, line, coroutine
ORDER BY worst_overrun_seconds DESC, line;
