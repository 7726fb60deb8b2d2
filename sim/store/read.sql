-- Statements that read a trace database.

-- name: find_runs
SELECT run_id, runtime FROM runs
WHERE run_id BETWEEN ?1 AND iif(?1 = 0, (SELECT max(run_id) FROM runs), ?1)
  AND (?2 IS NULL OR scenario = ?2 OR substr(scenario, -length(?2) - 1) = '/' || ?2
       OR './' || scenario = ?2)
ORDER BY run_id DESC;

-- name: simplest_of_search
SELECT coalesce(
    (SELECT other.run_id FROM runs AS other
     WHERE latest.search_id NOT NULL AND other.search_id = latest.search_id AND other.failure NOT NULL
     ORDER BY other.cost, other.run_id),
    latest.run_id)
FROM runs AS latest WHERE run_id = ?;

-- name: run
SELECT scenario, runtime, outcome, exception, reason, failure, end_ns, last_seq, trace_all
FROM runs WHERE run_id = ?;

-- name: events
SELECT e.seq, e.cause_seq, e.time_ns, e.kind, e.task, e.actor, e.coroutine, e.detail,
       s.file, s.line, s.col, e.reason, s.source, e.end_seq, e.task_id, e.actor_id,
       e.site_id, s.assumed
FROM all_events AS e LEFT JOIN stored_sites AS s USING (run_id, site_id)
WHERE e.run_id = ? AND e.seq BETWEEN ? AND ? AND NOT e.internal ORDER BY e.seq;

-- name: hazards
SELECT h.seq, h.name, t.name, h.message, h.mend, s.source, s.file, s.line, s.col, h.teardown
FROM stored_hazards AS h
LEFT JOIN stored_tasks AS t USING (run_id, task_id)
LEFT JOIN stored_sites AS s USING (run_id, site_id)
WHERE h.run_id = ?1 AND (?2 IS NULL OR h.name = ?2) ORDER BY h.hazard_id LIMIT ?3;

-- name: sources
SELECT path, text FROM sources WHERE run_id = ?;

-- name: task_named
SELECT task_id FROM tasks WHERE run_id = ? AND task = ?;

-- name: task_finished
SELECT finished_seq FROM tasks WHERE run_id = ? AND task_id = ?;

-- name: task_names
SELECT task FROM tasks WHERE run_id = ? ORDER BY task_id LIMIT ?;

-- name: has_coroutine
SELECT 1 FROM stored_events WHERE run_id = ? AND coroutine = ?;

-- The events that `why` explains. Each takes the run, what is asked about, and a limit.

-- name: why_anything
SELECT seq FROM stretch_events
WHERE run_id = ?1 AND kind IN ('cancel_delivered', 'cancel_absorbed', 'timeout_translated', 'blocked')
ORDER BY first_seq, seq LIMIT ?3;

-- name: why_task
SELECT e.seq FROM tasks AS t CROSS JOIN stored_stretches AS s CROSS JOIN stored_events AS e
WHERE t.run_id = ?1 AND t.task = ?2 AND s.run_id = ?1 AND e.run_id = ?1
  AND e.seq BETWEEN max(s.first_seq, t.created_seq) AND min(s.last_seq, coalesce(t.finished_seq, 1 << 32))
  AND e.task_id = t.task_id AND NOT e.internal
  AND (e.kind IN ('cancel_delivered', 'cancel_absorbed', 'timeout_translated', 'blocked')
       OR e.kind = 'cancel_requested' AND e.end_seq IS NULL
       OR e.kind = 'task_finished' AND e.reason = 'raised')
LIMIT ?3;

-- name: why_coroutine
SELECT seq FROM stretch_events
WHERE run_id = ?1 AND coroutine = ?2
  AND kind IN ('cancel_delivered', 'cancel_absorbed', 'timeout_translated', 'blocked')
ORDER BY first_seq, seq LIMIT ?3;

-- name: why_exception
SELECT seq FROM stretch_events
WHERE run_id = ?1
  AND CASE kind WHEN 'timeout_translated' THEN ?2 = 'TimeoutError'
                WHEN 'cancel_delivered' THEN ?2 = 'CancelledError'
                WHEN 'interrupted' THEN ?2 = 'KeyboardInterrupt'
                WHEN 'raised' THEN detail = ?2 END
ORDER BY first_seq, seq LIMIT ?3;

-- name: searches
SELECT search_id, scenario, runtime, identity, shard, shard_count, verdict, bounds, coverage
FROM searches ORDER BY search_id;

-- name: found_runs
SELECT run_id, failure, finding_key, cost,
       (SELECT text FROM sources WHERE run_id = runs.run_id AND is_scenario)
FROM runs WHERE search_id = ? ORDER BY run_id;

-- These copy a run to another database.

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

-- name: stretches_to_copy
SELECT * FROM stored_stretches WHERE run_id = ?;

-- name: hazards_to_copy
SELECT * FROM stored_hazards WHERE run_id = ?;

-- These read the latest scan.

-- name: latest_scan
SELECT max(search_id) FROM searches WHERE json_type(bounds, '$.scan') NOT NULL;

-- name: is_last_stored
SELECT ?1 = (SELECT max(search_id) FROM searches)
   AND NOT EXISTS (SELECT 1 FROM runs WHERE run_id = (SELECT max(run_id) FROM runs) AND search_id IS NULL);

-- name: scanned_files
SELECT json_extract(file.value, '$.file'), json_extract(file.value, '$.error'),
       json_extract(file.value, '$.awaits')
FROM searches, json_each(coverage, '$.files') AS file WHERE search_id = ?;

-- name: scanned_awaits
SELECT json_extract(value, '$[0]'), json_extract(value, '$[2]') FROM json_each(?);

-- name: scan_findings
SELECT run_id, json_extract(finding_key, '$.file'), json_extract(finding_key, '$.line'),
       json_extract(finding_key, '$.name'), json_extract(finding_key, '$.function'),
       failure NOT LIKE 'warning:%'
FROM runs WHERE search_id = ? ORDER BY cost, run_id;

-- name: source_of_run
SELECT text FROM sources WHERE run_id = ?1 AND path IN (?2, './' || ?2) AND NOT is_scenario;
