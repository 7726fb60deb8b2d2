-- Tasks that were cancelled and yet did not end as cancelled. A timeout's cancel is meant to be
-- survived, so those are left out.
SELECT task, count(*) AS cancels, ending
FROM cancellations
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
  AND ending <> 'cancelled' AND origin <> 'timeout'
GROUP BY task
ORDER BY min(requested_seq);
