-- `finally` blocks that never got to their end: a cancel landed in them, or the run ended first.
SELECT task, line, entered_ns / 1e9 AS seconds,
       iif(left_by IS NULL, 'never ended', 'cancelled') AS problem
FROM cleanups
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
  AND (left_by IS NULL OR left_by = 'cancel')
ORDER BY entered_seq;
