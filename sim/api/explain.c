// Tells a failed expectation: what was wanted, and what came instead.
#include "api/findings.h"
#include "vm/objects/objects.h"

enum {
    EVENTS_SHOWN = 16,
    EVENTS_BEFORE = 10,
    LOG_LINES_BEFORE = 3,
    MAX_VALUE_BYTES = 200,
};

static Inquiry *inquire_range(GPtrArray *inquiries, Seq first, Seq last, Pattern pattern) {
    return inquire(
        inquiries,
        (Inquiry){.first = first, .last = last, .pattern = pattern, .most = EVENTS_SHOWN});
}

void explain_by_context(FindingDraft *draft, GPtrArray *inquiries, Seq seq) {
    draft->shown = inquire_range(inquiries, seq - MIN(seq, EVENTS_BEFORE - 1), seq, any_event);
    draft->finding.events_title = "what led up to it";
    draft->finding.events_are_context = true;
}

static Pattern of_kind(EventKind kind) {
    Pattern pattern = any_event;
    pattern.kind = kind;
    return pattern;
}

static const CancelsimEvent *event_at(const Inquiry *inquiry, uint32_t index) {
    return index < inquiry->events->len ? &g_array_index(inquiry->events, CancelsimEvent, index)
                                        : NULL;
}

static void say_pattern(GString *out, const char *before, const Pattern *pattern) {
    g_string_append(out, before);
    write_on_one_line(out, pattern->source);
}

static void say_time(GString *out, const char *before, int64_t time_ns) {
    g_string_append(out, before);
    write_seconds(out, time_ns);
}

static void say_value(GString *out, Machine *machine, Value value) {
    g_autoptr(GString) text = g_string_new(NULL);
    write_logged(machine, value, text);
    const char *quote = is_string(value) ? "\"" : "";
    g_string_append(out, quote);
    write_printable(out, text->str, MIN(text->len, MAX_VALUE_BYTES));
    g_string_append(out, text->len > MAX_VALUE_BYTES ? "..." : quote);
}

static void say_globals(GString *out, Machine *machine, const Node *node, GHashTable *said) {
    if (!node)
        return;
    if (node->kind == NODE_GLOBAL && g_hash_table_add(said, GUINT_TO_POINTER(node->index + 1))) {
        Value value = values_in(machine, machine->state.globals)[node->index];
        Chars name = machine->program->strings[node->symbol];
        g_string_append(out, g_hash_table_size(said) == 1 ? ", with " : ", ");
        write_printable(out, name.bytes, name.length);
        g_string_append(out, value == UNBOUND ? " unset" : " = ");
        if (value != UNBOUND)
            say_value(out, machine, value);
    }
    say_globals(out, machine, node->first, said);
    say_globals(out, machine, node->second, said);
    say_globals(out, machine, node->third, said);
    for (uint32_t i = 0; i < node->items.count; i++)
        say_globals(out, machine, node->items.at[i], said);
}

void explain_on_failure(FindingDraft *draft, Machine *machine, Value value) {
    if (value == UNBOUND)
        return;
    const Expectation *expectation = draft->expectation;
    GString *out = draft->message;
    g_string_append_printf(out, "wanted it true %s, but it ",
                           expectation->kind == EXPECT_ALWAYS      ? "after every callback"
                           : expectation->kind == EXPECT_WHEN_IDLE ? "whenever no task is ready"
                                                                   : "at the end");
    g_string_append(out, is_exception(value) ? "raised " : "was false");
    if (is_exception(value))
        say_value(out, machine, value);
    say_time(out, " at ", machine->state.now);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    Nodes body = machine->program->functions[expectation->condition].body;
    for (uint32_t i = 0; i < body.count; i++)
        say_globals(out, machine, body.at[i], said);
}

// `wanted` did not come, or came late, after the event `since`.
static void inquire_after(FindingDraft *draft, GPtrArray *inquiries, const Pattern *wanted,
                          Seq since, Seq end) {
    Pattern at_any_time = *wanted;
    at_any_time.at_ns = NO_TIME;
    draft->shown = inquire_range(inquiries, since, end, any_event);
    draft->alike = inquire_range(inquiries, since + 1, end, of_kind(wanted->kind));
    draft->nearest = inquire_range(inquiries, since + 1, end, at_any_time);
    draft->earlier = inquire_range(inquiries, 1, since, *wanted);
    draft->nearest->most = draft->earlier->most = 1;
    draft->finding.events_title = "what came instead";
}

void explain_inquire(FindingDraft *draft, const Run *run, GPtrArray *inquiries) {
    const Expectation *expectation = draft->expectation;
    const Pattern *patterns = expectation->patterns;
    Seq seq = draft->failure.seq;
    Seq end = run->machine->state.last_seq;
    switch (expectation->kind) {
    case EXPECT_ORDER:
        inquire_after(draft, inquiries, &patterns[draft->matched], seq, end);
        break;
    case EXPECT_WHENEVER:
        inquire_after(draft, inquiries, &patterns[1], seq, end);
        break;
    case EXPECT_LOGS:
        draft->shown = inquire_range(inquiries, 1, end, of_kind(EVENT_LOG));
        draft->shown->skip = draft->matched - MIN(draft->matched, LOG_LINES_BEFORE);
        draft->finding.events_title = "the log";
        break;
    case EXPECT_COUNT:
        inquire_after(draft, inquiries, patterns, 0, end);
        draft->shown->pattern = *patterns;
        draft->shown->counts = true;
        break;
    case EXPECT_NEVER:
        draft->shown = inquire(inquiries, (Inquiry){.last = seq, .follows_causes = true});
        draft->finding.events_title = "how it came about";
        break;
    case EXPECT_OUTCOME:
    case EXPECT_HAZARD:
        explain_by_context(draft, inquiries, end);
        draft->finding.events_title = "how the run ended";
        break;
    case EXPECT_SQL:
        break;
    default:
        explain_by_context(draft, inquiries, seq);
    }
}

// Where there are too many events to show, those of the wanted kind tell the most.
static void prefer_alike(FindingDraft *draft, const CancelsimResult *result) {
    const CancelsimEvent *last = event_at(draft->shown, EVENTS_SHOWN - 1);
    if (last && last->seq < result->event_count && draft->alike->events->len &&
        draft->alike->pattern.kind != EVENT_KIND_COUNT) {
        draft->shown = draft->alike;
        draft->finding.events_title = "what came instead, of that kind";
    }
}

static void tell_order(FindingDraft *draft, const CancelsimResult *result) {
    const Expectation *expectation = draft->expectation;
    GString *out = draft->message;
    say_pattern(out, "wanted ", &expectation->patterns[draft->matched]);
    if (draft->matched)
        say_pattern(out, " after ", &expectation->patterns[draft->matched - 1]);
    const CancelsimEvent *nearest = event_at(draft->nearest, 0);
    const CancelsimEvent *earlier = event_at(draft->earlier, 0);
    if (nearest)
        say_time(out, ", but it came at ", nearest->time_ns);
    else if (earlier)
        say_time(out, ", but it came only before that, at ", earlier->time_ns);
    else
        g_string_append(out, ", but it never came");
    if (expectation->pattern_count > 1)
        g_string_append_printf(out, " (step %u of %u)", draft->matched + 1,
                               expectation->pattern_count);
    prefer_alike(draft, result);
}

static void tell_whenever(FindingDraft *draft, const CancelsimResult *result) {
    const Expectation *expectation = draft->expectation;
    GString *out = draft->message;
    say_pattern(out, "wanted ", &expectation->patterns[1]);
    if (expectation->within_ns != NO_TIME)
        say_time(out, " within ", expectation->within_ns);
    say_pattern(out, expectation->within_ns != NO_TIME ? " of " : " after ", expectation->patterns);
    const CancelsimEvent *trigger = event_at(draft->shown, 0);
    const CancelsimEvent *answer = event_at(draft->nearest, 0);
    if (trigger)
        say_time(out, " at ", trigger->time_ns);
    if (answer)
        say_time(out, ", but it came at ", answer->time_ns);
    else
        say_time(out, ", but it had not come when the run ended at ", result->end_ns);
    prefer_alike(draft, result);
}

static void tell_logs(FindingDraft *draft) {
    const Expectation *expectation = draft->expectation;
    GString *out = draft->message;
    if (draft->matched < expectation->pattern_count) {
        say_pattern(out, "wanted ", &expectation->patterns[draft->matched]);
        g_string_append_printf(out, " as log line %u", draft->matched + 1);
    } else {
        g_string_append(out, "wanted just ");
        write_counted(out, draft->matched, "log line");
    }
    const CancelsimEvent *line = event_at(draft->shown, draft->matched - draft->shown->skip);
    if (line) {
        g_string_append_printf(out, ", but line %u is \"", draft->matched + 1);
        write_printable(out, line->detail, line->detail_length);
        g_string_append_c(out, '"');
    } else if (draft->shown->total == draft->matched) {
        g_string_append(out, ", but the log has ");
        write_counted(out, draft->matched, "line");
    }
}

static void tell_count(FindingDraft *draft) {
    const Expectation *expectation = draft->expectation;
    GString *out = draft->message;
    say_pattern(out, "wanted ", expectation->patterns);
    g_string_append_c(out, ' ');
    write_counted(out, expectation->count, "time");
    // The checker stops counting at one too many, and a runaway is not counted again to its end.
    bool has_too_many = draft->matched == expectation->count;
    uint64_t known = draft->matched + has_too_many;
    bool is_exact = !has_too_many || draft->shown->is_complete;
    g_string_append(out, is_exact ? ", but it came " : ", but it came at least ");
    write_counted(out, MAX(known, draft->shown->total), "time");
    draft->finding.events_title = "the events that match";
    if (!known) {
        draft->shown = draft->nearest->events->len ? draft->nearest : draft->alike;
        draft->finding.events_title = "what came instead";
    }
}

static void tell_never(FindingDraft *draft) {
    say_pattern(draft->message, "wanted no ", draft->expectation->patterns);
    const CancelsimEvent *event = event_at(draft->shown, draft->shown->events->len - 1);
    g_string_append(draft->message, ", but one came");
    if (event)
        say_time(draft->message, " at ", event->time_ns);
}

static void say_outcome(GString *out, const char *before, const char *outcome,
                        const char *exception) {
    g_string_append_printf(out, "%s%s", before, outcome);
    if (exception && *exception) {
        g_string_append_c(out, ' ');
        write_printable(out, exception, strlen(exception));
    }
}

static void tell_hazard(FindingDraft *draft, const CancelsimResult *result) {
    GString *out = draft->message;
    g_string_append_printf(out, "wanted the hazard %s, but the run has ",
                           hazard_info[g_bit_nth_lsf(draft->expectation->hazards, -1)].name);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < result->finding_count; i++) {
        const CancelsimFinding *other = &result->findings[i];
        if (other->kind == CANCELSIM_HAZARD && g_hash_table_add(said, (char *)other->name))
            g_string_append_printf(out, "%s%s", g_hash_table_size(said) == 1 ? "only " : ", ",
                                   other->name);
    }
    if (!g_hash_table_size(said))
        g_string_append(out, "none");
}

void explain_finish(FindingDraft *draft, const CancelsimResult *result) {
    const Expectation *expectation = draft->expectation;
    switch (expectation->kind) {
    case EXPECT_ORDER:
        tell_order(draft, result);
        break;
    case EXPECT_WHENEVER:
        tell_whenever(draft, result);
        break;
    case EXPECT_LOGS:
        tell_logs(draft);
        break;
    case EXPECT_COUNT:
        tell_count(draft);
        break;
    case EXPECT_NEVER:
        tell_never(draft);
        break;
    case EXPECT_OUTCOME:
        say_outcome(draft->message, "wanted the outcome ", outcome_info[expectation->outcome].name,
                    expectation->exception);
        say_outcome(draft->message, ", but it is ", result->outcome, result->exception);
        break;
    case EXPECT_HAZARD:
        tell_hazard(draft, result);
        break;
    default:
        break;
    }
}
