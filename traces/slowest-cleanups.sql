-- The ten `finally` blocks that took longest.
SELECT coroutine, line, count(*) AS times, sum(entered_by = 'cancel') AS on_cancel,
       max(duration_ns) / 1e9 AS longest_seconds
FROM cleanups
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
GROUP BY file, line, coroutine
ORDER BY longest_seconds DESC, line
LIMIT 10;
