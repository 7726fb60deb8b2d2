-- Who made whom, indented, and how each task ended.
SELECT printf('%*s', 2 * depth, '') || task AS task, ending
FROM task_tree
WHERE run_id = coalesce(:run, (SELECT max(run_id) FROM runs))
ORDER BY path;
