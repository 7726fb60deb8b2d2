CREATE TABLE recorded_events (
    -- The columns of stored_events after run_id, then the argument.
    seq, time_ns, kind, internal, task_id, actor_id, site_id, cause_seq, hidden_cause_seq, end_seq,
    coroutine, reason, detail, recording HIDDEN
)
