-- Statements that open and write a trace database. A failure rolls the whole transaction back,
-- which spares SQLite a second journal for undoing one statement.

-- name: schema_changes
PRAGMA schema_version;

-- name: application
PRAGMA application_id;

-- name: version
PRAGMA user_version;

-- name: sync_never
PRAGMA synchronous = OFF;

-- name: sync_on_commit
PRAGMA synchronous = NORMAL;

-- name: sort_in_memory
PRAGMA temp_store = MEMORY;

-- name: forbid_writes
PRAGMA query_only = ON;

-- name: begin
BEGIN IMMEDIATE;

-- name: commit
COMMIT;

-- name: roll_back
ROLLBACK;

-- name: add_run
INSERT OR ROLLBACK INTO runs
    (scenario, runtime, outcome, exception, reason, end_ns, last_seq, trace_all, version)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: find_text
SELECT text_id FROM stored_texts WHERE hash = ? AND text = ?;

-- name: add_text
INSERT OR ROLLBACK INTO stored_texts (hash, text) VALUES (?, ?);

-- name: add_file
INSERT OR ROLLBACK INTO stored_files VALUES (?, ?, ?, ?);

-- name: add_site
INSERT OR ROLLBACK INTO stored_sites VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: add_stretch
INSERT OR ROLLBACK INTO stored_stretches VALUES (?, ?, ?);

-- name: add_hazard
INSERT OR ROLLBACK INTO stored_hazards VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_tasks
INSERT OR ROLLBACK INTO stored_tasks SELECT ?, * FROM recorded_tasks(?);

-- name: add_events
INSERT OR ROLLBACK INTO stored_events SELECT ?, * FROM recorded_events(?);

-- name: add_search
INSERT OR ROLLBACK INTO searches
    (scenario, runtime, verdict, bounds, coverage, identity, shard, shard_count)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: mark_found
UPDATE runs SET search_id = ?2, failure = ?3, finding_key = ?4, cost = ?5 WHERE run_id = ?1;

-- name: add_copied_task
INSERT OR ROLLBACK INTO stored_tasks VALUES (?, ?, ?, ?, ?, ?);

-- name: add_copied_event
INSERT OR ROLLBACK INTO stored_events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
