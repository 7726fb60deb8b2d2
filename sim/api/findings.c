#include "api/findings.h"

#include "api/event_text.h"
#include "search/reach/reliance.h"
#include "vm/core/task.h"
#include "vm/objects/objects.h"

enum {
    MAX_BLOCKED_SHOWN = 20
};

typedef struct Result {
    CancelsimResult shown;
    GStringChunk *text;
    GPtrArray *inquiries; // they hold the findings' events
} Result;

struct Findings {
    Observer observer;
    const Run *run;
    Result *result;
    // Most runs have no finding, so these three are made with the first.
    GPtrArray *drafts;
    GHashTable *by_identity; // of the drafts for hazards and asserts
    GString *buffer;
    Seq first_blocked;
    SiteId first_blocked_site;
    uint64_t blocked_count;
};

static const char *kept_chars(const Findings *findings, Chars text) {
    return g_string_chunk_insert_len(findings->result->text, text.length ? text.bytes : "",
                                     text.length);
}

static const char *kept(const Findings *findings, const char *text) {
    return g_string_chunk_insert(findings->result->text, text);
}

// A whole scenario may stand on one line.
static const char *kept_excerpt(const Findings *findings, SiteId site) {
    Diagnostic *diagnostic = scenario_diagnose(findings->run->scenario, site, "%s", "");
    const char *excerpt = kept(findings, diagnostic->excerpt);
    diagnostic_free(diagnostic);
    return excerpt;
}

static void draft_free(void *draft) {
    g_string_free(((FindingDraft *)draft)->message, TRUE);
    g_free(draft);
}

static guint hash_draft(const void *key) {
    const FindingDraft *draft = key;
    return (draft->failure.site * 64 + draft->failure.index * 4 + draft->failure.kind) * 31 +
           draft->task;
}

static gboolean are_same_finding(const void *left, const void *right) {
    const FindingDraft *first = left;
    const FindingDraft *second = right;
    return failure_equals(&first->failure, &second->failure) && first->task == second->task &&
           first->is_forbidden == second->is_forbidden;
}

// Tasks that the program names as it runs may be legion, so they count as one.
static uint32_t kind_of_task(const Machine *machine, const Task *task) {
    return task && task->name < machine->program->string_count ? task->name : NO_SYMBOL;
}

static void begin_drafts(Findings *findings) {
    if (findings->drafts)
        return;
    findings->drafts = g_ptr_array_new_with_free_func(draft_free);
    findings->by_identity = g_hash_table_new(hash_draft, are_same_finding);
    findings->buffer = g_string_new(NULL);
}

static FindingDraft *draft_new(Findings *findings, CancelsimFindingKind kind, const char *name,
                               SiteId site) {
    const Scenario *scenario = findings->run->scenario;
    begin_drafts(findings);
    FindingDraft *draft = g_new0(FindingDraft, 1);
    draft->finding = (CancelsimFinding){
        .kind = kind,
        .name = name,
        .place = place_of_site(&scenario->program, site),
        .source = site ? kept_excerpt(findings, site) : "",
        .mend = "",
        .task = "",
        .count = 1,
        .events_title = "",
    };
    draft->finding.place.file = kept(findings, site ? draft->finding.place.file : scenario->path);
    draft->message = g_string_new(NULL);
    g_ptr_array_add(findings->drafts, draft);
    return draft;
}

static void tell_assertion(GString *out, const CancelsimEvent *event) {
    g_string_append(out, *event->task ? "it was false in the task " : "it was false");
    write_printable(out, event->task, strlen(event->task));
    g_string_append(out, " at ");
    write_seconds(out, event->time_ns);
    g_string_append(out, event->detail_length ? ": " : "");
    write_printable(out, event->detail, event->detail_length);
}

// A hazard or a failed assert.
static void note_occurrence(Findings *findings, Machine *machine, const Event *event) {
    bool is_hazard = event->kind == EVENT_HAZARD;
    Failure failure = is_hazard
                          ? (Failure){FAILURE_HAZARD, event->reason, event->site, event->cause}
                          : (Failure){FAILURE_ASSERTION, 0, event->site, event->seq};
    begin_drafts(findings);
    FindingDraft identity = {.failure = failure,
                             .is_forbidden =
                                 !is_hazard || checker_forbids(findings->run->checker, event),
                             .task = is_hazard ? kind_of_task(machine, event->task) : 0};
    FindingDraft *draft = g_hash_table_lookup(findings->by_identity, &identity);
    if (draft) {
        draft->finding.count++;
        draft->finding.teardown &= event->teardown;
        return;
    }
    draft = is_hazard ? draft_new(findings, CANCELSIM_HAZARD, hazard_info[event->reason].name,
                                  event->site)
                      : draft_new(findings, CANCELSIM_ASSERTION, "assert", event->site);
    draft->failure = failure;
    draft->is_forbidden = identity.is_forbidden;
    draft->task = identity.task;
    g_hash_table_add(findings->by_identity, draft);
    CancelsimEvent text = event_as_text(machine, event, findings->buffer);
    draft->finding.task = kept(findings, text.task);
    draft->finding.teardown = event->teardown;
    if (!is_hazard) {
        tell_assertion(draft->message, &text);
        return;
    }
    write_printable(draft->message, text.detail, text.detail_length);
    draft->finding.mend = hazard_info[event->reason].mend;
    bool is_expected = checker_expected_hazards(findings->run->checker) & 1U << event->reason;
    draft->finding.severity = is_expected ? CANCELSIM_EXPECTED : CANCELSIM_WARNING;
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Findings *findings = (Findings *)self;
    if (event->internal)
        return;
    if (event->kind != EVENT_BLOCKED) {
        note_occurrence(findings, machine, event);
    } else if (!findings->blocked_count++) {
        findings->first_blocked = event->seq;
        findings->first_blocked_site = event->site;
    }
}

static FindingDraft *expectation_draft(Findings *findings, const Expectation *expectation) {
    FindingDraft *draft = draft_new(findings, CANCELSIM_EXPECTATION,
                                    expectation_name(expectation->kind), expectation->site);
    draft->finding.source = kept_chars(findings, expectation->source);
    draft->expectation = expectation;
    return draft;
}

static void note_failure(Machine *machine, const Failure *failure, Value value, void *context) {
    Findings *findings = context;
    if (failure->kind != FAILURE_EXPECTATION)
        return;
    FindingDraft *draft =
        expectation_draft(findings, &findings->run->expectations.at[failure->index]);
    draft->failure = *failure;
    draft->matched = checker_matched(machine, failure->index);
    explain_on_failure(draft, machine, value);
}

Findings *findings_watch(const Run *run) {
    Result *result = g_new0(Result, 1);
    result->text = g_string_chunk_new(256);
    Findings *findings = g_new(Findings, 1);
    *findings = (Findings){
        .observer = {event_bit(EVENT_HAZARD) | event_bit(EVENT_ASSERTION_FAILED) |
                         event_bit(EVENT_BLOCKED),
                     notice},
        .run = run,
        .result = result,
    };
    machine_observe(run->machine, &findings->observer);
    checker_on_failure(run->checker, note_failure, findings);
    return findings;
}

void findings_add_failed(Findings *findings, const Expectation *expectation, const char *found) {
    g_string_append(expectation_draft(findings, expectation)->message, found);
}

static void say_who_forbids(const Run *run, FindingDraft *draft) {
    for (uint32_t i = 0; i < run->expectations.count; i++) {
        const Expectation *expectation = &run->expectations.at[i];
        if (expectation->kind != EXPECT_NO_HAZARD ||
            !(expectation->on & runtime_bit(run->runtime)) ||
            !(expectation->hazards & 1U << draft->failure.index))
            continue;
        g_string_append(draft->message, "\nit breaks the expectation ");
        write_on_one_line(draft->message, expectation->source);
        write_site(draft->message, " at ", &run->scenario->program, expectation->site);
        return;
    }
    if (checker_forbidden_hazards(run->checker) & 1U << draft->failure.index)
        g_string_append(draft->message, "\nit is an error because it is denied");
}

static void tell_death(FindingDraft *draft, Machine *machine) {
    g_autoptr(GString) error = g_string_new(NULL);
    exception_write_briefly(machine, machine->state.result, error);
    g_string_append(draft->message, "the program died of ");
    write_printable(draft->message, error->str, error->len);
    Seq last = ((const Exception *)object_of(machine, machine->state.result))->last_event;
    draft->failure.seq = last ? last : draft->failure.seq;
}

static void add_bad_outcome(Findings *findings) {
    Machine *machine = findings->run->machine;
    Outcome outcome = machine->state.outcome;
    bool has_died = !outcome_info[outcome].bad;
    bool is_expected = checker_expects_outcome(findings->run->checker, outcome);
    if (has_died && is_expected)
        return;
    SiteId site = has_died ? ((const Exception *)object_of(machine, machine->state.result))->site
                  : outcome == OUTCOME_DEADLOCK ? findings->first_blocked_site
                                                : machine->reason_site;
    FindingDraft *draft = draft_new(findings, CANCELSIM_OUTCOME, outcome_info[outcome].name, site);
    draft->failure = (Failure){FAILURE_OUTCOME, outcome, 0, machine->state.last_seq};
    draft->finding.severity = is_expected ? CANCELSIM_EXPECTED : CANCELSIM_FAILURE;
    if (has_died)
        tell_death(draft, machine);
    else if (outcome == OUTCOME_DEADLOCK)
        g_string_append(draft->message, "every task is waiting, and nothing is left to wake one");
    else
        write_printable(draft->message, machine->reason->str, machine->reason->len);
}

static void mark_failures(Findings *findings) {
    for (uint32_t i = 0; i < findings->drafts->len; i++) {
        FindingDraft *draft = findings->drafts->pdata[i];
        if (!draft->is_forbidden)
            continue;
        draft->finding.severity = CANCELSIM_FAILURE;
        if (draft->failure.kind == FAILURE_HAZARD)
            say_who_forbids(findings->run, draft);
    }
}

static void inquire_into(Findings *findings, FindingDraft *draft) {
    GPtrArray *inquiries = findings->result->inquiries;
    if (draft->expectation) {
        explain_inquire(draft, findings->run, inquiries);
    } else if (draft->failure.kind == FAILURE_HAZARD || (draft->failure.kind == FAILURE_OUTCOME &&
                                                         !outcome_info[draft->failure.index].bad)) {
        draft->finding.events_title = "how it came about";
        draft->shown =
            inquire(inquiries, (Inquiry){.last = draft->failure.seq, .follows_causes = true});
    } else if (draft->failure.kind == FAILURE_OUTCOME && findings->blocked_count) {
        Inquiry blocked = {.first = findings->first_blocked,
                           .last = draft->failure.seq,
                           .pattern = any_event,
                           .most = MAX_BLOCKED_SHOWN};
        blocked.pattern.kind = EVENT_BLOCKED;
        draft->finding.events_title = "who waits for what";
        draft->shown = inquire(inquiries, blocked);
        if (findings->blocked_count > MAX_BLOCKED_SHOWN)
            g_string_append_printf(draft->message, "\n%" PRIu64 " tasks wait; these are the first",
                                   findings->blocked_count);
    } else {
        explain_by_context(draft, inquiries, draft->failure.seq);
    }
}

static void describe_ending(const Findings *findings, CancelsimResult *shown) {
    const Run *run = findings->run;
    const Machine *machine = run->machine;
    Outcome outcome = machine->state.outcome;
    Value exception = machine->state.result;
    shown->scenario = kept(findings, run->scenario->path);
    shown->runtime = runtime_name(run->runtime);
    shown->outcome = outcome_info[outcome].name;
    shown->exception = outcome == OUTCOME_RAISED && is_exception(exception)
                           ? kept(findings, type_name_of(machine, exception))
                           : "";
    shown->reason = outcome >= OUTCOME_RUNNING ? kept(findings, machine->reason->str) : "";
    shown->end_ns = machine->state.now;
    shown->event_count = machine->state.last_seq;
    for (uint32_t i = 0; i < run->expectations.count; i++)
        shown->expectation_count += !!(run->expectations.at[i].on & runtime_bit(run->runtime));
}

// Hazards, asserts, the outcome, then expectations as written. The sort is stable.
static int in_telling_order(const void *left, const void *right) {
    const FindingDraft *a = *(FindingDraft *const *)left;
    const FindingDraft *b = *(FindingDraft *const *)right;
    static const int ranks[] = {[CANCELSIM_HAZARD] = 0,
                                [CANCELSIM_ASSERTION] = 1,
                                [CANCELSIM_OUTCOME] = 2,
                                [CANCELSIM_EXPECTATION] = 3};
    if (a->expectation && b->expectation)
        return (int)(a->expectation - b->expectation);
    return ranks[a->finding.kind] - ranks[b->finding.kind];
}

static void publish(Findings *findings, CancelsimResult *shown) {
    CancelsimFinding *list = g_new(CancelsimFinding, findings->drafts->len);
    shown->findings = list;
    for (uint32_t i = 0; i < findings->drafts->len; i++) {
        FindingDraft *draft = findings->drafts->pdata[i];
        if (draft->expectation)
            explain_finish(draft, shown);
        draft->finding.message = kept(findings, draft->message->str);
        if (draft->shown) {
            draft->finding.events = (const CancelsimEvent *)(void *)draft->shown->events->data;
            draft->finding.event_count = draft->shown->events->len;
        }
        list[shown->finding_count++] = draft->finding;
        shown->failure_count += draft->finding.severity == CANCELSIM_FAILURE;
    }
}

static void conclude_drafts(Findings *findings, const RunExtras *extras) {
    Result *result = findings->result;
    result->inquiries = g_ptr_array_new_with_free_func(inquiry_free);
    mark_failures(findings);
    g_ptr_array_sort(findings->drafts, in_telling_order);
    for (uint32_t i = 0; i < findings->drafts->len; i++) {
        FindingDraft *draft = findings->drafts->pdata[i];
        if (!extras->skip_expected_evidence || draft->finding.severity != CANCELSIM_EXPECTED)
            inquire_into(findings, draft);
    }
    if (!extras->skip_evidence && result->inquiries->len)
        evidence_gather(findings->run, result->inquiries, result->text);
    publish(findings, &result->shown);
}

CancelsimResult *findings_conclude(Findings *findings, const RunExtras *extras) {
    const Run *run = findings->run;
    Result *result = findings->result;
    checker_on_failure(run->checker, NULL, NULL);
    describe_ending(findings, &result->shown);
    bool ends_badly = checker_is_bad_ending(run->checker, run->machine);
    if (ends_badly)
        add_bad_outcome(findings);
    if (findings->drafts)
        conclude_drafts(findings, extras);
    g_autofree char *reliance =
        ends_badly && result->shown.failure_count
            ? reliance_of_failure(run->machine, run->scenario, run->code, run->until_ns)
            : NULL;
    result->shown.undecided = reliance ? kept(findings, reliance) : "";
    findings->result = NULL;
    return &result->shown;
}

void findings_free(Findings *findings) {
    cancelsim_result_free((CancelsimResult *)findings->result);
    if (findings->drafts) {
        g_hash_table_unref(findings->by_identity);
        g_ptr_array_unref(findings->drafts);
        g_string_free(findings->buffer, TRUE);
    }
    g_free(findings);
}

void cancelsim_result_free(CancelsimResult *result) {
    Result *whole = (Result *)result;
    if (!whole)
        return;
    g_free((CancelsimFinding *)result->findings);
    g_clear_pointer(&whole->inquiries, g_ptr_array_unref);
    g_string_chunk_free(whole->text);
    g_free(whole);
}
