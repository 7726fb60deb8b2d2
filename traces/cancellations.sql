-- Each cancel: who asked, whether it arrived, and how long the task took to stop.
SELECT task, requested_by, origin, requested_ns / 1e9 AS seconds, fate, ending,
       stopping_ns / 1e9 AS seconds_to_stop
FROM cancellations
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
ORDER BY requested_seq;
