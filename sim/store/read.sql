-- Statements that read a trace database.

-- name: searches
SELECT search_id, scenario, runtime, identity, shard, shard_count, verdict, bounds, coverage
FROM searches ORDER BY search_id;

-- name: found_runs
SELECT run_id, failure, finding_key, cost,
       (SELECT text FROM sources WHERE run_id = runs.run_id AND is_scenario)
FROM runs WHERE search_id = ? ORDER BY run_id;

-- name: run_to_copy
SELECT scenario, runtime, outcome, exception, reason, end_ns, last_seq, trace_all, version
FROM runs WHERE run_id = ?;

-- name: files_to_copy
SELECT file_id, path, text FROM stored_files JOIN stored_texts USING (text_id) WHERE run_id = ?;

-- name: sites_to_copy
SELECT * FROM stored_sites WHERE run_id = ?;

-- name: tasks_to_copy
SELECT * FROM stored_tasks WHERE run_id = ?;

-- name: events_to_copy
SELECT * FROM stored_events WHERE run_id = ?;

-- name: hazards_to_copy
SELECT * FROM stored_hazards WHERE run_id = ?;
