#include "scan/probe.h"
#include "base/json_writer.h"
#include "check/hazards.h"
#include "check/undo/changes.h"
#include "check/undo/obligations.h"
#include "check/undo/undo.h"
#include "frontend/python/open/open.h"
#include "program/verbs.h"
#include "runtime/cpython/future.h"
#include "search/witness/journal.h"
#include "vm/core/time/clock.h"
#include "vm/core/time/numeric.h"
#include "vm/objects/objects.h"

enum {
    // Open code often serves for ever. A run is stopped at the first wait after this many
    // callbacks.
    MAX_CALLBACKS = 120,
    MAX_STEPS = 150000,
    MAX_TOP_LEVEL_STEPS = 5000000,
    CONTEXT_CALLS = 3,
    // A question that is asked more often is in a loop, and its answers take turns to let it out.
    TOLD_APART = 2,
    // After so many rounds a loop has shown all that it does, and then that it will not end.
    ROUNDS_TO_SEE = 10,
    ROUNDS_TO_GIVE_UP = 60,
    // Cancels that come later than so many callbacks into one wait find nothing new.
    TURNS_TOLD_APART = 4,
    // Beside the quickest, a time of unknown length is tried at these: a timeout or a pause
    // outlasts work that is quick, and work that is slow outlasts any timeout.
    PAUSE_SECONDS = 20,
    SLOW_SECONDS = 2000,
};

typedef struct GivenAnswer {
    uint32_t option;
    bool is_guess;
} GivenAnswer;

struct Probe {
    Chooser chooser;
    Observer observer;
    Machine *machine;
    void *start; // a snapshot as the loop begins
    size_t start_size;
    uint32_t start_answers;
    uint32_t start_durations;
    bool *start_calls;       // by FunctionId
    const bool *confined_to; // by SiteId, or NULL

    const ProbePlan *plan; // NULL at the top level
    ProbeRecord record;
    GArray *asked;     // of uint64_t: each question's id but for how often
    GArray *answers;   // of GivenAnswer
    GArray *durations; // of double
    bool chose_entry;
    uint32_t caller;      // its serial, or 0 before it is made
    uint64_t waiting_in;  // the caller's latest wait
    uint32_t turns;       // of the loop since that began
    uint32_t comparisons; // of a cancel with uncancelled runs, made or skipped
    uint32_t rounds;      // the most that a question has been asked in this run
    ReplayedOutside cancel;
    const char *cancelled_task;
    bool has_cancelled;
    Instant cancelled_ns; // when anything was last cancelled
    Seq ended_at;         // where the end of asyncio.run begins
    SiteId raised_at;     // the latest error of the code's own
};

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

// Where the task waits, and what it has begun; 0 if none of the user's code is under way in it.
static uint64_t wait_of(const Machine *machine, const Task *task) {
    uint64_t wait = 0;
    for (const Frame *frame = users_frame(machine, task_innermost(machine, task)); frame;
         frame = users_caller(machine, frame))
        wait = mix(wait, frame->pc + 1);
    const Watch *watch = heap_at_or_null(machine, task->watch);
    for (uint32_t i = 0; wait && watch && i < vector_length(machine, watch->changes); i++)
        wait = mix(wait, change_at(machine, watch->changes, i)->act.effect);
    return wait;
}

static uint64_t scene_of(const Machine *machine) {
    uint64_t scene = 0;
    FOR_EACH_TASK (machine, task)
        scene += task == machine->task ? 0 : wait_of(machine, task);
    return scene;
}

static AskedQuestion question_here(Probe *probe, uint32_t kind, uint32_t count) {
    const Machine *machine = probe->machine;
    const Frame *innermost = frame_around(machine, machine->running);
    const Frame *frame = users_frame(machine, machine->running);
    AskedQuestion question = {.option_count = count, .follows_cancel = probe->has_cancelled};
    question.place = mix(mix(kind + 1, innermost ? innermost->pc : 0), frame ? frame->pc : 0);
    question.scene = !frame && kind == CHOICE_VALUE ? scene_of(machine) : 0;
    question.is_callers = frame && machine->task && machine->task->serial == probe->caller;
    question.idle_comparisons = obligations_are_open(machine) ? 0 : probe->comparisons;
    uint64_t id = question.place + question.is_callers;
    for (; frame; frame = users_caller(machine, frame))
        id = question.depth++ < CONTEXT_CALLS ? mix(id, frame->pc) : id;
    uint32_t times = 0;
    for (guint i = 0; i < probe->asked->len; i++)
        times += g_array_index(probe->asked, uint64_t, i) == id;
    g_array_append_val(probe->asked, id);
    probe->rounds = MAX(probe->rounds, times);
    machine_charge(probe->machine,
                   times > ROUNDS_TO_GIVE_UP && probe->plan ? MAX_STEPS : probe->asked->len / 8);
    question.id = mix(id, MIN(times, TOLD_APART));
    question.option = kind == CHOICE_TRUTH && times % (TOLD_APART + 1) == TOLD_APART;
    return question;
}

static uint32_t answer(Probe *probe, AskedQuestion question) {
    for (uint32_t i = 0; probe->plan && i < probe->plan->override_count; i++)
        if (probe->plan->overrides[i].question == question.id &&
            probe->plan->overrides[i].option < question.option_count)
            question.option = probe->plan->overrides[i].option;
    g_array_append_val(probe->record.questions, question);
    return question.option;
}

static uint32_t pick(Chooser *self, G_GNUC_UNUSED Machine *machine, ChoiceKind kind,
                     uint32_t count) {
    Probe *probe = (Probe *)self;
    uint32_t option = 0;
    if (probe->plan && !probe->chose_entry) {
        probe->chose_entry = true;
        option = probe->plan->entry;
    } else {
        AskedQuestion question = question_here(probe, kind, count);
        question.is_guess = is_guess(kind);
        question.is_about_state = !is_guess(kind) || kind == CHOICE_IS || kind == CHOICE_KEY;
        option = answer(probe, question);
        probe->record.had_error |= kind == CHOICE_RAISES && option;
    }
    g_array_append_vals(probe->answers, &(GivenAnswer){option, is_guess(kind)}, 1);
    return option;
}

static Value draw(Chooser *self, Machine *machine, Value low, Value high) {
    Probe *probe = (Probe *)self;
    Value drawn = low;
    double shortest = 0;
    double longest = 0;
    number_of(machine, low, &shortest);
    if (!number_of(machine, high, &longest) && shortest < PAUSE_SECONDS) {
        bool is_work = machine->running && machine->running->object.type == TYPE_IO;
        AskedQuestion question = question_here(probe, UINT8_MAX, 2);
        question.is_guess = true;
        if (answer(probe, question) == is_work)
            drawn = integer_value(is_work ? SLOW_SECONDS : PAUSE_SECONDS);
    }
    number_of(machine, drawn, &shortest);
    g_array_append_val(probe->durations, shortest);
    return drawn;
}

static bool skips_comparison(Chooser *self) {
    Probe *probe = (Probe *)self;
    return probe->plan && ++probe->comparisons <= probe->plan->idle_comparisons;
}

// An error that nobody sees nearly always comes of the state that was made up, and every
// `finally: await x.close()` runs the risk of an interruption.
static bool is_noise(const Probe *probe, const Event *hazard) {
    return hazard->teardown || hazard->cause > probe->ended_at ||
           hazard->reason == HAZARD_UNRETRIEVED_EXCEPTION ||
           (hazard->is_risk && (hazard->reason == HAZARD_MASKED_EXCEPTION ||
                                hazard->reason == HAZARD_INTERRUPTED_CLEANUP));
}

static bool is_permit_left(const Probe *probe, const Event *hazard) {
    const Site *sites = probe->machine->program->sites;
    const GArray *points = probe->record.cancel_points;
    if (!probe->has_cancelled || hazard->reason != HAZARD_LEAKED_RESOURCE || !hazard->task ||
        hazard->task->serial != probe->caller ||
        !is_cancellation(probe->machine, hazard->task->waitable.result))
        return false;
    const Site *take = &sites[hazard->site];
    const Site *await = &sites[g_array_index(points, CancelPoint, points->len - 1).await];
    // One that is acquired over and over is a signal.
    return take->function == await->function && take->line < await->line &&
           routine_calls(probe->machine, &probe->machine->code->routines[take->function],
                         "acquire");
}

// An error that a handler raises on, or turns into another, is still the one that it caught.
static void follow_error(Probe *probe, Machine *machine, const Event *event) {
    ProbeRecord *record = &probe->record;
    if (event->kind == EVENT_RAISED && !is_exception(exception_being_handled(machine))) {
        bool is_own = site_is_users(&machine->program->sites[event->site]) &&
                      exception_is_a(machine, event->subject, CLASS_EXCEPTION) &&
                      !exception_is_guessed(machine, event->subject);
        probe->raised_at = is_own ? event->site : 0;
        record->tripped_after = record->questions->len;
    }
    record->tripped_at = event->kind == EVENT_RAISED ? probe->raised_at : 0;
}

// A task that is made up is given the name of its method if that is known to let a cancel out.
static bool is_named_task(const Machine *machine, const Task *task) {
    const TaskExtra *extra = machine_is_on(machine, ON_CPYTHON)
                                 ? heap_at_or_null(machine, ((const CPythonTask *)task)->extra)
                                 : NULL;
    return extra && is_string(extra->name) && !site_is_users(&machine->program->sites[task->site]);
}

// Any other may keep its cancel, or have ended by then. And whoever stops the caller's work may
// mean to end its wait.
static bool is_doubtful_cancel(const Probe *probe, const Event *event) {
    if (event->kind != EVENT_CANCEL_REQUESTED)
        return event->kind == EVENT_FUTURE_CANCELLED;
    return event->reason == ORIGIN_CALL &&
           !(event->actor && event->actor->serial == probe->caller &&
             is_named_task(probe->machine, event->task));
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Probe *probe = (Probe *)((char *)self - offsetof(Probe, observer));
    ProbeRecord *record = &probe->record;
    if (event->kind == EVENT_RAISED || event->kind == EVENT_CAUGHT) {
        follow_error(probe, machine, event);
    } else if (event->kind == EVENT_TEARDOWN) {
        probe->ended_at = event->seq;
    } else if (event->kind == EVENT_HAZARD) {
        if (!is_noise(probe, event))
            g_array_append_vals(
                record->hazards,
                &(ProbedHazard){
                    event->reason, event->site, machine->program->sites[event->site].line,
                    event->is_risk, event->task && event->task->ever_cancelled,
                    is_permit_left(probe, event), machine->state.now == probe->cancelled_ns},
                1);
    } else if (event->kind == EVENT_CANCEL_DELIVERED) {
        const Frame *frame = users_frame(machine, machine->running);
        if (frame && !record->cancelled_at && record->had_cancel)
            record->cancelled_at = frame_place(machine, frame)->site;
    } else if (event->kind != EVENT_CANCEL_REQUESTED || event->reason != ORIGIN_TEARDOWN) {
        probe->cancelled_ns = machine->state.now;
        record->had_doubtful_cancel |= is_doubtful_cancel(probe, event);
        record->had_cancel |=
            event->kind != EVENT_CANCEL_REQUESTED || event->reason != ORIGIN_HANDED_DOWN;
    }
}

// G_MESSAGES_DEBUG=all says what kept a run from the rest of its code.
static void debug_ending(Machine *machine) {
    Value error = machine->state.result;
    const Site *site =
        &machine->program
             ->sites[is_exception(error) ? ((const Exception *)object_of(machine, error))->site
                                         : machine->reason_site];
    g_debug("%s:%u: %s", program_text(machine->program, site->file), site->line,
            is_exception(error) ? type_name_of(machine, error) : machine->reason->str);
}

static void debug_run(const Probe *probe) {
    const Program *program = probe->machine->program;
    const ProbeRecord *record = &probe->record;
    const Site *trip = &program->sites[record->tripped_at];
    g_debug("%u overrides, %u questions, point %u of %u, cancelled at line %u, tripped at %s:%u",
            probe->plan->override_count, record->questions->len, probe->plan->cancel_point,
            record->cancel_points->len, program->sites[record->cancelled_at].line,
            program_text(program, trip->file), trip->line);
}

Probe *probe_new(Machine *machine, const Code *code, Observer *watcher, SiteId *stuck_at) {
    Probe *probe = g_new0(Probe, 1);
    probe->chooser = numeric_chooser;
    probe->chooser.pick = pick;
    probe->chooser.draw = draw;
    probe->chooser.skips_comparison = skips_comparison;
    probe->observer = (Observer){event_bit(EVENT_HAZARD) | event_bit(EVENT_CANCEL_REQUESTED) |
                                     event_bit(EVENT_CANCEL_DELIVERED) |
                                     event_bit(EVENT_FUTURE_CANCELLED) | event_bit(EVENT_RAISED) |
                                     event_bit(EVENT_CAUGHT) | event_bit(EVENT_TEARDOWN),
                                 notice};
    probe->machine = machine;
    probe->record.questions = g_array_new(false, false, sizeof(AskedQuestion));
    probe->record.cancel_points = g_array_new(false, false, sizeof(CancelPoint));
    probe->record.hazards = g_array_new(false, false, sizeof(ProbedHazard));
    probe->asked = g_array_new(false, false, sizeof(uint64_t));
    probe->answers = g_array_new(false, false, sizeof(GivenAnswer));
    probe->durations = g_array_new(false, false, sizeof(double));

    machine_load(machine, code);
    machine->chooser = &probe->chooser;
    machine->state.steps_left = MAX_TOP_LEVEL_STEPS;
    machine_observe(machine, &probe->observer);
    machine_observe(machine, watcher);
    hazards_watch(machine);
    machine->is_called = probe->start_calls = g_new0(bool, code->program->function_count);
    machine_start(machine);
    machine->is_called = NULL;
    if (machine->state.outcome != OUTCOME_PENDING) {
        debug_ending(machine);
        *stuck_at = machine->state.outcome == OUTCOME_LIMIT ? machine->reason_site : 0;
        probe_free(probe);
        return NULL;
    }
    heap_collect(machine);
    probe->start_size = machine_snapshot_size(machine);
    probe->start = g_memdup2(&machine->state, probe->start_size);
    probe->start_answers = probe->answers->len;
    probe->start_durations = probe->durations->len;
    probe->chooser.keeps_containers = true;
    return probe;
}

void probe_free(Probe *probe) {
    probe->machine->chooser = NULL;
    g_array_unref(probe->record.questions);
    g_array_unref(probe->record.cancel_points);
    g_array_unref(probe->record.hazards);
    g_array_unref(probe->asked);
    g_array_unref(probe->answers);
    g_array_unref(probe->durations);
    g_free(probe->start);
    g_free(probe->start_calls);
    g_free(probe);
}

void probe_confine(Probe *probe, const bool *awaits) {
    probe->confined_to = awaits;
}

// All unknown work takes time, but the end of a timeout never waits, nor does a `put` on a queue
// that is not known to have a bound.
static bool only_seems_to_wait(const Machine *machine, const Task *task) {
    const Frame *frame = users_innermost(machine, task);
    const Region *region = &machine->code->regions[frame_place(machine, frame)->region];
    const Node *call = awaited_node(machine, frame);
    if (task_innermost(machine, task)->object.type != TYPE_IO)
        return false;
    if (region->kind == REGION_EXIT)
        return name_has_word(called_name(machine, region->node->first), "timeout deadline");
    Symbol receiver =
        strcmp(called_name(machine, call), "put") == 0 && call->first->kind == NODE_ATTRIBUTE
            ? effect_name_of(machine->program, call->first->first)
            : NO_SYMBOL;
    return receiver != NO_SYMBOL &&
           name_has_word(program_text(machine->program, receiver), "queue");
}

static bool may_cancel(const Probe *probe, const Task *caller) {
    const Machine *machine = probe->machine;
    const Frame *innermost = users_innermost(machine, caller);
    bool is_within = !probe->confined_to;
    for (const Frame *frame = innermost; frame && !is_within; frame = users_caller(machine, frame))
        is_within = probe->confined_to[frame_place(machine, frame)->site];
    return is_within && !is_leaving_lock(machine, innermost) &&
           !only_seems_to_wait(machine, caller);
}

// The harness's own choices, such as of the call that follows, make another case of each wait.
static uint64_t company_of(const Probe *probe) {
    uint64_t company = probe->machine->state.tasks_alive;
    for (guint i = 0; i < probe->record.questions->len; i++) {
        const AskedQuestion *question = &g_array_index(probe->record.questions, AskedQuestion, i);
        if (question->depth == 0 && question->option)
            company = mix(company, question->id + question->option);
    }
    return company;
}

// Says whether it cancelled the caller.
static bool pass_cancel_point(Probe *probe, bool is_idle) {
    Machine *machine = probe->machine;
    Task *caller = probe->has_cancelled ? NULL : task_find(machine, OPEN_CALLER);
    probe->caller = caller ? caller->serial : probe->caller;
    uint64_t wait = caller && caller->started ? wait_of(machine, caller) : 0;
    if (!wait || !may_cancel(probe, caller))
        return false;
    probe->turns = wait == probe->waiting_in && !is_idle ? probe->turns + 1 : 0;
    probe->waiting_in = wait;
    bool is_woken = machine_is_on(machine, ON_CPYTHON) && caller->awaited &&
                    future_is_done(heap_at(machine, caller->awaited));
    CancelPoint point = {.wait = mix(wait, is_woken),
                         .is_woken = is_woken,
                         .company = company_of(probe),
                         .turn = is_idle ? 0 : 1 + MIN(probe->turns, TURNS_TOLD_APART)};
    for (const Frame *frame = users_innermost(machine, caller); frame;
         frame = users_caller(machine, frame))
        if (!point.await ||
            site_is_users(&machine->program->sites[frame_place(machine, frame)->site]))
            point.await = frame_place(machine, frame)->site;
    g_array_append_val(probe->record.cancel_points, point);
    if (probe->record.cancel_points->len != probe->plan->cancel_point)
        return false;
    probe->has_cancelled = true;
    probe->cancel = (ReplayedOutside){.after_callbacks = machine->state.callbacks,
                                      .after_timers = !is_idle,
                                      .at_ns = machine->state.now};
    Task *owner = task_find(machine, OPEN_SCOPE_OWNER);
    probe->cancelled_task = owner ? OPEN_SCOPE_OWNER : OPEN_CALLER;
    machine_cancel(machine, owner ? owner : caller);
    return true;
}

static void begin_run(Probe *probe, const ProbePlan *plan) {
    Machine *machine = probe->machine;
    machine_restore(machine, probe->start, probe->start_size);
    machine->state.steps_left = MAX_STEPS;
    machine->until_ns = NO_TIME;
    probe->plan = plan;
    probe->caller = probe->rounds = probe->comparisons = 0;
    probe->ended_at = (Seq)-1;
    probe->chose_entry = probe->has_cancelled = false;
    probe->record.had_cancel = probe->record.had_error = false;
    probe->record.had_doubtful_cancel = false;
    probe->waiting_in = probe->record.cancelled_at = probe->record.tripped_at = probe->raised_at =
        0;
    g_array_set_size(probe->record.questions, 0);
    g_array_set_size(probe->record.cancel_points, 0);
    g_array_set_size(probe->record.hazards, 0);
    g_array_set_size(probe->asked, 0);
    g_array_set_size(probe->answers, probe->start_answers);
    g_array_set_size(probe->durations, probe->start_durations);
}

const ProbeRecord *probe_run(Probe *probe, const ProbePlan *plan) {
    Machine *machine = probe->machine;
    begin_run(probe, plan);
    uint64_t last_callback = machine->state.callbacks + MAX_CALLBACKS;
    while (machine->state.outcome == OUTCOME_PENDING) {
        bool is_idle = machine_is_idle(machine);
        if (pass_cancel_point(probe, is_idle)) {
            last_callback = machine->state.callbacks + MAX_CALLBACKS;
            if (is_idle)
                continue;
        }
        if (is_idle && (machine->state.callbacks >= last_callback || probe->rounds > ROUNDS_TO_SEE))
            machine->until_ns = machine->state.now;
        if (is_idle)
            machine_wait(machine);
        else if (machine->state.callbacks < last_callback + MAX_CALLBACKS)
            machine_step(machine);
        else
            machine_end(machine, OUTCOME_LIMIT, "the loop never waits");
    }
    // What has no end cannot be replayed, and so shows nothing.
    probe->record.has_no_end =
        machine->state.outcome == OUTCOME_LIMIT || machine->state.outcome == OUTCOME_REFUSED;
    if (probe->record.has_no_end) {
        debug_ending(machine);
        g_array_set_size(probe->record.hazards, 0);
    }
    debug_run(probe);
    probe->record.steps = (uint64_t)(MAX_STEPS - CLAMP(machine->state.steps_left, 0, MAX_STEPS));
    if (machine->state.outcome == OUTCOME_LIMIT)
        probe->record.steps = MAX_STEPS / 2;
    return &probe->record;
}

void probe_run_watched(Probe *probe, const ProbePlan *plan, Observer *observer) {
    Machine *machine = probe->machine;
    // All that says who watches lies before the state.
    g_autofree void *unwatched = g_memdup2(machine, offsetof(Machine, state));
    machine_observe(machine, observer);
    probe_run(probe, plan);
    int64_t until_ns = machine->until_ns;
    memcpy(machine, unwatched, offsetof(Machine, state));
    machine->until_ns = until_ns;
}

bool *probe_run_for_witness(Probe *probe, const ProbePlan *plan) {
    Machine *machine = probe->machine;
    machine->is_called = g_memdup2(probe->start_calls, machine->program->function_count);
    // A replay asks every question, and needs an answer to each.
    probe->chooser.keeps_containers = false;
    probe_run(probe, plan);
    probe->chooser.keeps_containers = true;
    return g_steal_pointer(&machine->is_called);
}

static void write_options(Json *json, const Probe *probe, bool of_guesses) {
    json_begin_array(json, of_guesses ? "guesses" : "choices");
    for (guint i = 0; i < probe->answers->len; i++)
        if (g_array_index(probe->answers, GivenAnswer, i).is_guess == of_guesses)
            json_integer(json, NULL, g_array_index(probe->answers, GivenAnswer, i).option);
    json_end_array(json);
}

static void write_cancel(Json *json, const Probe *probe) {
    json_begin_array(json, "outside");
    json_begin_object(json, NULL);
    json_integer(json, "after_callbacks", (int64_t)probe->cancel.after_callbacks);
    json_seconds(json, "at", probe->cancel.at_ns);
    if (probe->cancel.after_timers && machine_is_on(probe->machine, ON_CPYTHON))
        json_boolean(json, "after_timers", true);
    json_string(json, "cancel", probe->cancelled_task);
    json_end_object(json);
    json_end_array(json);
}

char *probe_replay_block(const Probe *probe) {
    const Machine *machine = probe->machine;
    Json json = {.out = g_string_new(NULL), .line_depth = 1};
    json_begin_object(&json, NULL);
    json_integer(&json, "version", WITNESS_VERSION);
    json_string(&json, "runtime", runtime_name(machine->runtime_id));
    if (machine->until_ns != NO_TIME)
        json_seconds(&json, "until", machine->until_ns);
    json_begin_array(&json, "durations");
    for (guint i = 0; i < probe->durations->len; i++)
        json_number(&json, NULL, g_array_index(probe->durations, double, i));
    json_end_array(&json);
    write_options(&json, probe, false);
    write_options(&json, probe, true);
    json_begin_array(&json, "doubts");
    json_end_array(&json);
    if (probe->has_cancelled)
        write_cancel(&json, probe);
    json_end_object(&json);
    return g_string_free(json.out, false);
}
