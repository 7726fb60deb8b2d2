-- What happened, in order.
SELECT seq, time_ns / 1e9 AS seconds, task, kind, detail, line
FROM events
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
ORDER BY seq;
