-- The trace database. Query `runs`, `searches` and the views; the other tables are how they are kept.
--
-- Times are nanoseconds of simulated time since the run began. `seq` counts a run's events from 1,
-- and any column named `..._seq` names an event of the same run. The same input gives the
-- same rows, but for the seconds that a search took.
--
-- Every view is keyed by run, and so is fast with `WHERE run_id = ...` however large the file is.

PRAGMA application_id = 0x4353494D; -- "CSIM"
PRAGMA user_version = 1;

------------------------------------------------------------------------------------------- Tables

CREATE TABLE runs (
    run_id      INTEGER PRIMARY KEY,
    scenario    TEXT NOT NULL,    -- the path as given
    runtime     TEXT NOT NULL,    -- cpython-3.13, micropython...
    outcome     TEXT NOT NULL,    -- returned raised cancelled running deadlock limit runtime_fault
    exception   TEXT,             -- the class of what ended the program
    reason      TEXT,             -- what a limit or a runtime_fault was
    end_ns      INTEGER NOT NULL,
    last_seq    INTEGER NOT NULL,
    trace_all   INTEGER NOT NULL, -- 1 if every suspend and resume is there
    version     TEXT NOT NULL,    -- of the cancelsim that made it
    -- For a run that a search found. Its scenario's text is then the witness.
    search_id   INTEGER REFERENCES searches,
    failure     TEXT,             -- what is wrong with a counterexample
    finding_key TEXT,             -- equal for runs that are the same finding
    cost        INTEGER           -- the simplest has the least
);

-- One row for each `explore`, shard of one, or merge.
CREATE TABLE searches (
    search_id   INTEGER PRIMARY KEY,
    scenario    TEXT NOT NULL,
    runtime     TEXT NOT NULL,
    verdict     TEXT NOT NULL,    -- holds fails undecided
    bounds      TEXT NOT NULL,    -- a JSON object: what was allowed to vary
    coverage    TEXT NOT NULL,    -- a JSON object: how much was searched
    identity    TEXT NOT NULL,    -- the same for the shards of one search, and for no others
    shard       INTEGER NOT NULL, -- from 1
    shard_count INTEGER NOT NULL  -- a verdict is about the whole only where this is 1
);

-- Each distinct text of a scenario or a Python source, once.
CREATE TABLE stored_texts (
    text_id INTEGER PRIMARY KEY,
    hash    INTEGER NOT NULL,
    text    TEXT NOT NULL
);
CREATE INDEX stored_texts_by_hash ON stored_texts (hash);

CREATE TABLE stored_files (
    run_id  INTEGER NOT NULL REFERENCES runs,
    file_id INTEGER NOT NULL, -- 0 is the scenario, and the rest is Python that it came from
    path    TEXT NOT NULL,
    text_id INTEGER NOT NULL REFERENCES stored_texts,
    PRIMARY KEY (run_id, file_id)
) WITHOUT ROWID;

-- The places in the source that a run's events name.
CREATE TABLE stored_sites (
    run_id  INTEGER NOT NULL REFERENCES runs,
    site_id INTEGER NOT NULL,
    file    TEXT NOT NULL,
    line    INTEGER NOT NULL,
    col     INTEGER NOT NULL,
    source  TEXT,             -- the line, trimmed; of a long one, the part from `col` on
    assumed INTEGER NOT NULL, -- 1 if it stands for Python that is not known exactly
    PRIMARY KEY (run_id, site_id)
) WITHOUT ROWID;

CREATE TABLE stored_tasks (
    run_id      INTEGER NOT NULL REFERENCES runs,
    task_id     INTEGER NOT NULL, -- from 1, in order of creation
    name        TEXT NOT NULL,
    parent_id   INTEGER,
    depth       INTEGER NOT NULL, -- how many ancestors it has
    created_seq INTEGER NOT NULL,
    PRIMARY KEY (run_id, task_id)
) WITHOUT ROWID;

-- It needs no second index, which would halve the rate of storing: `cause_seq` leads back and
-- `end_seq` forward. See `events` for the columns.
CREATE TABLE stored_events (
    run_id           INTEGER NOT NULL REFERENCES runs,
    seq              INTEGER NOT NULL,
    time_ns          INTEGER NOT NULL,
    kind             TEXT NOT NULL,
    internal         INTEGER NOT NULL,
    task_id          INTEGER,
    actor_id         INTEGER,
    site_id          INTEGER,
    cause_seq        INTEGER, -- the nearest cause that is not internal
    hidden_cause_seq INTEGER, -- the direct cause, where that is internal
    end_seq          INTEGER,
    coroutine        TEXT,
    reason           TEXT,
    detail           TEXT,
    PRIMARY KEY (run_id, seq)
) WITHOUT ROWID;

-- In place of an index by kind: ranges of a run that hold every event about cancels, timeouts,
-- clean-up, exceptions and deadlock. Views need not read the logs and sleeps between them.
CREATE TABLE stored_stretches (
    run_id    INTEGER NOT NULL REFERENCES runs,
    first_seq INTEGER NOT NULL,
    last_seq  INTEGER NOT NULL,
    PRIMARY KEY (run_id, first_seq)
) WITHOUT ROWID;

CREATE TABLE stored_hazards (
    run_id    INTEGER NOT NULL REFERENCES runs,
    hazard_id INTEGER NOT NULL, -- from 1, in the order found
    seq       INTEGER,
    name      TEXT NOT NULL,
    task_id   INTEGER,
    site_id   INTEGER,
    teardown  INTEGER NOT NULL,
    message   TEXT NOT NULL,
    mend      TEXT NOT NULL,
    PRIMARY KEY (run_id, hazard_id)
) WITHOUT ROWID;

-- DELETE FROM runs removes them whole.
CREATE TRIGGER delete_whole_run AFTER DELETE ON runs BEGIN
    DELETE FROM stored_events WHERE run_id = old.run_id;
    DELETE FROM stored_stretches WHERE run_id = old.run_id;
    DELETE FROM stored_hazards WHERE run_id = old.run_id;
    DELETE FROM stored_tasks WHERE run_id = old.run_id;
    DELETE FROM stored_sites WHERE run_id = old.run_id;
    DELETE FROM stored_files WHERE run_id = old.run_id;
END;

-------------------------------------------------------------------------------------------- Views

-- Events with the runtime's own plumbing, such as the CancelledError by which MicroPython's
-- wait_for signals success. Names are looked up by subquery and not by join, so that the view
-- stays fast on the right of a LEFT JOIN.
CREATE VIEW all_events AS
SELECT run_id, seq, time_ns,
       (SELECT name FROM stored_tasks WHERE run_id = e.run_id AND task_id = e.task_id) AS task,
       coroutine, kind, detail, cause_seq, reason,
       (SELECT name FROM stored_tasks WHERE run_id = e.run_id AND task_id = e.actor_id) AS actor,
       (SELECT file FROM stored_sites WHERE run_id = e.run_id AND site_id = e.site_id) AS file,
       (SELECT line FROM stored_sites WHERE run_id = e.run_id AND site_id = e.site_id) AS line,
       (SELECT source FROM stored_sites WHERE run_id = e.run_id AND site_id = e.site_id) AS source,
       end_seq, task_id, actor_id, site_id, internal,
       coalesce(hidden_cause_seq, cause_seq) AS direct_cause_seq
FROM stored_events AS e;

-- What happened in the user's program.
CREATE VIEW events AS
SELECT run_id,
       seq,       -- has gaps where events are internal
       time_ns,
       task,      -- whom it happened to; NULL outside any task
       coroutine, -- the innermost one of the user's in that task
       kind,
       detail,    -- for people; for a log, its text
       cause_seq, -- the event here that brought this one about
       reason,    -- for queries: one word on why or how, by kind (see docs/trace.md)
       actor,     -- the task that made or cancelled `task`
       file, line, source,
       end_seq    -- what ended the task, cancel, finally, timeout or io that this one began
FROM all_events WHERE NOT internal;

-- For the views below: the events of stored_stretches, but for those that are internal.
CREATE VIEW stretch_events AS
SELECT s.run_id, s.first_seq, seq, time_ns, task, coroutine, kind, detail, reason, actor, file, line,
       end_seq, task_id
FROM stored_stretches AS s CROSS JOIN all_events AS e
WHERE e.run_id = s.run_id AND e.seq BETWEEN s.first_seq AND s.last_seq AND NOT e.internal;

CREATE VIEW hazards AS
SELECT run_id,
       seq, -- the event at which it was found; cause_chains leads back from there
       name,
       (SELECT name FROM stored_tasks WHERE run_id = h.run_id AND task_id = h.task_id) AS task,
       (SELECT time_ns FROM stored_events WHERE run_id = h.run_id AND seq = h.seq) AS time_ns,
       message, mend,
       teardown, -- 1 if only the end of asyncio.run brought it about
       (SELECT file FROM stored_sites WHERE run_id = h.run_id AND site_id = h.site_id) AS file,
       (SELECT line FROM stored_sites WHERE run_id = h.run_id AND site_id = h.site_id) AS line,
       (SELECT source FROM stored_sites WHERE run_id = h.run_id AND site_id = h.site_id) AS source
FROM stored_hazards AS h;

-- The text of what was run.
CREATE VIEW sources AS
SELECT run_id, path, file_id = 0 AS is_scenario, text
FROM stored_files JOIN stored_texts USING (text_id);

CREATE VIEW tasks AS
SELECT t.run_id, t.task_id, t.name AS task, created.actor AS parent, t.parent_id, t.depth,
       coalesce(finished.reason, 'unfinished') AS ending, -- or returned raised cancelled
       finished.detail, created.time_ns AS created_ns, finished.time_ns AS finished_ns,
       t.created_seq, finished.seq AS finished_seq, created.file, created.line
FROM stored_tasks AS t
CROSS JOIN all_events AS created ON created.run_id = t.run_id AND created.seq = t.created_seq
LEFT JOIN stored_events AS finished ON finished.run_id = t.run_id AND finished.seq = created.end_seq
WHERE NOT created.internal;

-- Each event (depth 0), its cause (depth 1), that one's cause, and so on. The recursion is in a
-- subquery because SQLite would work out a recursive view for every run in the file.
CREATE VIEW cause_chains AS
SELECT e.run_id, e.seq, chain.key AS depth, link.seq AS link_seq, link.time_ns, link.task,
       link.coroutine, link.kind, link.detail, link.actor, link.file, link.line, link.source
FROM stored_events AS e
CROSS JOIN json_each((
    WITH RECURSIVE back (seq) AS (
        SELECT e.seq
        UNION ALL
        SELECT c.cause_seq FROM back CROSS JOIN stored_events AS c
        WHERE c.run_id = e.run_id AND c.seq = back.seq AND c.cause_seq < c.seq)
    SELECT '[' || group_concat(seq) || ']' FROM back)) AS chain
CROSS JOIN all_events AS link ON link.run_id = e.run_id AND link.seq = chain.value
WHERE NOT e.internal;

-- Who made whom. `path` is "main > server > handler#2", with at most the nearest 32 ancestors.
CREATE VIEW task_tree AS
SELECT run_id, task, parent, depth, ending,
       (WITH RECURSIVE up (parent_id, path, steps) AS (
            SELECT t.parent_id, t.task, 0
            UNION ALL
            SELECT p.parent_id, p.name || ' > ' || up.path, up.steps + 1
            FROM up CROSS JOIN stored_tasks AS p
            WHERE p.run_id = t.run_id AND p.task_id = up.parent_id AND up.steps < 32)
        SELECT path FROM up ORDER BY steps DESC) AS path
FROM tasks AS t;

-- Each cancel, from the request to its delivery to the end of the task.
CREATE VIEW cancellations AS
SELECT request.run_id, request.task, request.actor AS requested_by, request.reason AS origin,
       -- `undelivered`: it was merged with another cancel, or the run ended first.
       CASE answer.kind WHEN 'cancel_delivered' THEN 'delivered'
                        WHEN 'cancel_absorbed' THEN 'absorbed' ELSE 'undelivered' END AS fate,
       coalesce(finished.reason, 'unfinished') AS ending,
       request.time_ns AS requested_ns,
       iif(answer.kind = 'cancel_delivered', answer.time_ns, NULL) AS delivered_ns,
       finished.time_ns AS finished_ns,
       finished.time_ns - request.time_ns AS stopping_ns,
       request.seq AS requested_seq,
       iif(answer.kind = 'cancel_delivered', answer.seq, NULL) AS delivered_seq,
       finished.seq AS finished_seq,
       request.file, request.line, answer.file AS delivered_file, answer.line AS delivered_line
FROM stretch_events AS request
LEFT JOIN all_events AS answer ON answer.run_id = request.run_id AND answer.seq = request.end_seq
LEFT JOIN stored_tasks AS t ON t.run_id = request.run_id AND t.task_id = request.task_id
LEFT JOIN stored_events AS created ON created.run_id = t.run_id AND created.seq = t.created_seq
LEFT JOIN stored_events AS finished ON finished.run_id = t.run_id AND finished.seq = created.end_seq
WHERE request.kind = 'cancel_requested';

-- Each `finally` that was entered. One that never ended has no `left_by`.
CREATE VIEW cleanups AS
SELECT entered.run_id, entered.task, entered.coroutine,
       entered.reason AS entered_by, exited.reason AS left_by,
       entered.time_ns AS entered_ns, exited.time_ns AS exited_ns,
       exited.time_ns - entered.time_ns AS duration_ns,
       entered.seq AS entered_seq, exited.seq AS exited_seq, entered.file, entered.line
FROM stretch_events AS entered
LEFT JOIN stored_events AS exited ON exited.run_id = entered.run_id AND exited.seq = entered.end_seq
WHERE entered.kind = 'finally_entered';

-- Each deadline, and how long after it the caller got on.
CREATE VIEW timeouts AS
SELECT started.run_id, started.task, started.coroutine, started.detail AS timeout,
       CASE WHEN ended.kind = 'timeout_translated' THEN 'timed_out'
            WHEN ended.kind = 'timeout_started' THEN 'moved'
            WHEN ended.seq IS NULL THEN iif(fired.seq IS NULL, 'pending', 'overdue')
            WHEN fired.seq IS NULL THEN 'not_reached'
            ELSE 'no_timeout_error' END AS result,
       started.time_ns AS started_ns, fired.time_ns AS fired_ns, ended.time_ns AS ended_ns,
       ended.time_ns - fired.time_ns AS overrun_ns,
       started.seq AS started_seq, fired.seq AS fired_seq, ended.seq AS ended_seq,
       started.file, started.line
FROM stretch_events AS started
LEFT JOIN stored_events AS fired
    ON fired.run_id = started.run_id AND fired.seq = started.end_seq AND fired.kind = 'timeout_fired'
LEFT JOIN stored_events AS ended
    ON ended.run_id = started.run_id
   AND ended.seq = iif(fired.seq IS NULL, started.end_seq, fired.end_seq)
WHERE started.kind = 'timeout_started';
