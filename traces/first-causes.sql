-- For each CancelledError and TimeoutError, the line that began it.
SELECT e.task, e.kind, e.time_ns / 1e9 AS seconds,
       c.task AS first_task, c.kind AS first_cause, c.line AS first_line, max(c.depth) AS steps
FROM events AS e JOIN cause_chains AS c USING (run_id, seq)
WHERE e.run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
  AND e.kind IN ('cancel_delivered', 'timeout_translated')
GROUP BY e.seq
ORDER BY e.seq;
