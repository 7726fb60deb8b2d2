-- `finally` blocks that never got to their end: a cancel landed in them, or the run ended first.
SELECT c.task, c.line, c.entered_ns / 1e9 AS seconds,
       iif(c.exited_seq IS NULL, 'never ended', 'cancelled') AS problem
FROM cleanups AS c
WHERE c.run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
  AND (c.exited_seq IS NULL
       OR c.left_by = 'cancel' AND EXISTS (
           SELECT 1 FROM events AS e
           WHERE e.run_id = c.run_id AND e.seq BETWEEN c.entered_seq AND c.exited_seq
             AND e.kind = 'cancel_delivered' AND e.task = c.task))
ORDER BY c.entered_seq;
