#include "scan/hunt.h"
#include "scan/agenda.h"
#include "scan/file_scan.h"

enum {
    // A hunt ends when so many runs have come to nothing new.
    RUNS_PER_ENTRY = 100,
    RUNS_PER_AWAIT = 30,
    RUNS_PER_HASTY_WAKER = 400,
    MAX_RUNS = 2400,
    MAX_RUNS_OF_SECOND_LOOK = 400,
    STEPS_PER_RUN = 12000,
    QUESTIONS_BEFORE_TRIP = 6,
};

// What makes a run wait its turn.
enum {
    DELAY_PER_CALL = 3, // that its question lies inside the entry
    DELAY_OF_GUESS = 2,
    DELAY_OF_TURN = 3,        // a cancel has been tried in that wait, at another turn of the loop
    DELAY_OF_NEW_CONTEXT = 6, // the question has been tried, but from other callers
    DELAY_OF_REPEAT = 12,     // it has been tried on another path
    DELAY_OF_TRIP = 4,        // the run that met it ended at a guard
};

typedef struct Hunt {
    Agenda *agenda;
    uint32_t runs;
    uint32_t last_news; // the run that last came to new ground near the entry
    GHashTable *seen;
    GArray *suspects; // of Suspect
    GArray *innate;   // of ProbedHazard
} Hunt;

typedef enum Novelty {
    NEW_OPTION,
    NEW_OPTION_IN_CONTEXT,
    NEW_QUESTION,
    NEW_WAIT,
    NEW_COMPANY,
    NEW_TURN,
    NEW_ESCAPE,
} Novelty;

static bool is_new(Hunt *hunt, Novelty novelty, uint64_t id, uint32_t option) {
    return g_hash_table_add(hunt->seen, GSIZE_TO_POINTER(id + ((uint64_t)option << 3 | novelty)));
}

// Only the caller is cancelled, so ground that others have covered is still new to it.
static bool is_new_ground(Hunt *hunt, Novelty novelty, const AskedQuestion *question,
                          uint64_t setting, uint32_t option) {
    uint64_t id = question->place ^ setting;
    bool is_new_to_all = is_new(hunt, novelty, id, option);
    return question->is_callers ? is_new(hunt, novelty, ~id, option) : is_new_to_all;
}

static bool overrides(const ProbePlan *plan, uint64_t question) {
    for (uint32_t i = 0; i < plan->override_count; i++)
        if (plan->overrides[i].question == question)
            return true;
    return false;
}

// What follows a cancel is a path of its own, and is worth trying for each place of the cancel. So
// is what other callers do, for each scene that they may come upon.
static uint64_t setting_of(const AskedQuestion *question, const ProbeRecord *record) {
    return question->scene ^
           (question->follows_cancel ? (uint64_t)(record->cancelled_at + 1) << 32 : 0);
}

static int64_t lane_of(const ProbePlan *plan, const ProbeRecord *record) {
    const GArray *points = record->cancel_points;
    return plan->cancel_point && points->len
               ? g_array_index(points, CancelPoint, points->len - 1).await + 1
               : LANE_UNCANCELLED;
}

static void vary_question(Hunt *hunt, const ProbePlan *plan, const ProbeRecord *record,
                          const AskedQuestion *question, bool path_is_new) {
    uint64_t setting = setting_of(question, record);
    ProbePlan next = *plan;
    next.override_count++;
    next.is_escape = false;
    next.idle_comparisons = question->idle_comparisons;
    uint32_t delay =
        (question->depth ? question->depth - 1 : 0) * DELAY_PER_CALL +
        question->is_guess * DELAY_OF_GUESS +
        ((record->tripped_at && !plan->cancel_point) || (record->has_no_end && question->depth > 1)
             ? DELAY_OF_TRIP
             : 0) +
        1;
    for (uint32_t option = 0; option < question->option_count; option++) {
        bool is_untried = is_new_ground(hunt, NEW_OPTION, question, setting, option);
        bool is_untried_here = is_new(hunt, NEW_OPTION_IN_CONTEXT, question->id ^ setting, option);
        if (option == question->option || !(is_untried_here || path_is_new))
            continue;
        next.overrides[plan->override_count] = (Override){question->id, option};
        agenda_add(hunt->agenda, lane_of(plan, record),
                   delay + (is_untried        ? 0
                            : is_untried_here ? DELAY_OF_NEW_CONTEXT
                                              : DELAY_OF_REPEAT),
                   &next);
    }
}

// All that lies beyond a guard is out of reach until a run gets past it, however deep it is. The
// last answers before it are the likeliest cause.
static void escape_trip(Hunt *hunt, const ProbePlan *plan, const ProbeRecord *record) {
    ProbePlan next = *plan;
    next.override_count++;
    next.is_escape = true;
    next.idle_comparisons = 0;
    uint32_t tried = 0;
    for (guint i = record->tripped_after; i-- > 0 && tried < QUESTIONS_BEFORE_TRIP;) {
        const AskedQuestion *question = &g_array_index(record->questions, AskedQuestion, i);
        if (!question->is_about_state || overrides(plan, question->id))
            continue;
        for (uint32_t option = 0; option < question->option_count; option++) {
            next.overrides[plan->override_count] = (Override){question->id, option};
            if (option != question->option &&
                is_new(hunt, NEW_ESCAPE, question->id ^ (uint64_t)record->tripped_at << 32, option))
                agenda_add(hunt->agenda, LANE_UNCANCELLED, 1 + tried, &next);
        }
        tried++;
    }
}

// The answer that this plan has just changed led straight to a guard, so the plan that it came from
// has all that it has. The choice of a follow-up is no such answer: that call has guards to pass.
static bool is_dead_end(const ProbePlan *plan, const ProbeRecord *record) {
    for (guint i = record->tripped_after;
         record->tripped_at && plan->override_count && i-- > 0 && record->tripped_after - i <= 2;) {
        const AskedQuestion *question = &g_array_index(record->questions, AskedQuestion, i);
        if (question->id == plan->overrides[plan->override_count - 1].question)
            return !plan->is_escape && question->depth;
        // The call has waited since, and the others have had their say.
        if (question->scene)
            break;
    }
    return false;
}

static void suggest_cancels(Hunt *hunt, const ProbePlan *plan, const ProbeRecord *record) {
    ProbePlan cancelled = *plan;
    cancelled.idle_comparisons = 0;
    for (guint i = 0; i < record->cancel_points->len; i++) {
        const CancelPoint *point = &g_array_index(record->cancel_points, CancelPoint, i);
        // The moment before the caller is woken is a race of its own.
        uint64_t wait = point->wait + (i + 1 < record->cancel_points->len && point[1].is_woken);
        // A run that has no end shows nothing, so the wait is still to be tried in one that has.
        wait += record->has_no_end ? 2 : 0;
        bool is_new_wait = is_new(hunt, NEW_WAIT, wait << 8, 0);
        bool is_new_company = is_new(hunt, NEW_COMPANY, (wait << 8) + point->company, 0);
        cancelled.cancel_point = i + 1;
        if (is_new(hunt, NEW_TURN, (wait << 8) + point->company, point->turn))
            agenda_add(hunt->agenda, is_new_wait ? LANE_FIRST_CANCELS : (int64_t)point->await + 1,
                       (is_new_company ? 1U : DELAY_OF_TURN) +
                           (record->has_no_end && !is_new_wait ? DELAY_OF_REPEAT : 0U),
                       &cancelled);
    }
}

static void suggest_runs(Hunt *hunt, const ProbePlan *plan, const ProbeRecord *record) {
    bool path_is_new = false;
    if (!plan->cancel_point)
        suggest_cancels(hunt, plan, record);
    if (is_dead_end(plan, record))
        return;
    if (record->tripped_at && !plan->cancel_point && plan->override_count < MAX_OVERRIDES)
        escape_trip(hunt, plan, record);
    const AskedQuestion *questions = (const AskedQuestion *)(void *)record->questions->data;
    for (guint i = 0; i < record->questions->len; i++)
        path_is_new |=
            is_new_ground(hunt, NEW_QUESTION, &questions[i], 0, 0) && questions[i].depth <= 2;
    hunt->last_news = path_is_new ? hunt->runs : hunt->last_news;
    for (guint i = 0; plan->override_count < MAX_OVERRIDES && i < record->questions->len; i++)
        if (questions[i].follows_cancel == (plan->cancel_point != 0) &&
            !overrides(plan, questions[i].id))
            vary_question(hunt, plan, record, &questions[i], path_is_new);
}

static bool are_alike(const ProbedHazard *left, const ProbedHazard *right) {
    return left->hazard == right->hazard && left->site == right->site;
}

// The code's own cancels and timeouts can bring these about. Any other that comes while the caller
// is left alone is put down to the state that we made up: `acquire` is meant to keep its lock.
static bool needs_no_outside_cancel(HazardId hazard) {
    return hazard == HAZARD_SELF_CANCEL || hazard == HAZARD_CANCEL_INDUCED_ERROR ||
           hazard == HAZARD_COLLATERAL_CANCEL || hazard == HAZARD_DROPPED_RESULT ||
           hazard == HAZARD_UNREAD_REPLY || hazard == HAZARD_HALF_DONE_STATE ||
           hazard == HAZARD_BYPASSED_CLEANUP;
}

static bool comes_of_cancel(const ProbePlan *plan, const ProbeRecord *record,
                            const ProbedHazard *found) {
    if (found->hazard == HAZARD_LEAKED_RESOURCE && !found->was_cancelled)
        return false;
    if (found->hazard == HAZARD_STRAY_CANCEL && record->had_cancel && !record->had_doubtful_cancel)
        return true;
    return plan->cancel_point || found->hazard == HAZARD_UNAWAITED_COROUTINE ||
           (record->had_cancel && needs_no_outside_cancel(found->hazard));
}

static bool tells_more(const ProbePlan *plan, const ProbedHazard *found, const Suspect *known) {
    if (known->found.is_risk != found->is_risk)
        return known->found.is_risk;
    if (known->found.is_permit_left != found->is_permit_left)
        return found->is_permit_left;
    return plan->override_count < known->plan.override_count;
}

static void note_hazard(Hunt *hunt, const ProbePlan *plan, const ProbeRecord *record,
                        const ProbedHazard *found) {
    if (!comes_of_cancel(plan, record, found)) {
        // That an error does the same harm is no excuse.
        if (!record->had_error)
            g_array_append_vals(hunt->innate, found, 1);
        return;
    }
    for (guint i = 0; i < hunt->suspects->len; i++) {
        Suspect *known = &g_array_index(hunt->suspects, Suspect, i);
        if (!are_alike(&known->found, found))
            continue;
        if (tells_more(plan, found, known))
            *known = (Suspect){*found, *plan};
        return;
    }
    g_array_append_vals(hunt->suspects, &(Suspect){*found, *plan}, 1);
}

// A call that returns may hand over what it has taken, but one that is cut short cannot.
// A stray cancel that needs none from outside was kept only where nothing made up is to blame.
static bool is_innate(const Hunt *hunt, const Suspect *suspect) {
    const ProbedHazard *found = &suspect->found;
    if (found->is_permit_left ||
        (found->hazard == HAZARD_STRAY_CANCEL && !suspect->plan.cancel_point))
        return false;
    for (guint i = 0; i < hunt->innate->len; i++)
        if (are_alike(&g_array_index(hunt->innate, ProbedHazard, i), found))
            return true;
    return false;
}

// A result comes in the very turn of the cancel, to a callback that has nothing more to do. One
// that is an entry itself has no real waiter to show that it may come any later.
static bool costs_a_log_line(const OpenEntry *entry, const ProbedHazard *found) {
    return found->hazard == HAZARD_CANCEL_INDUCED_ERROR &&
           (found->is_in_turn_of_cancel || entry->callbacks[0] == entry->node) &&
           ends_callback(entry, found->line);
}

static uint32_t patience_with(const OpenEntry *entry) {
    uint32_t runs = RUNS_PER_ENTRY + RUNS_PER_HASTY_WAKER * entry->hasty_wakers;
    SYNTAX_WITHIN (node, entry->node)
        runs += syntax_is_await(node) ? RUNS_PER_AWAIT : 0;
    return runs;
}

uint32_t hunt_entry(Probe *probe, uint32_t index, const OpenEntry *entry, bool is_second_look,
                    GArray *suspects) {
    Hunt hunt = {.seen = g_hash_table_new(NULL, NULL),
                 .agenda = agenda_new(),
                 .suspects = g_array_new(false, false, sizeof(Suspect)),
                 .innate = g_array_new(false, false, sizeof(ProbedHazard))};
    uint32_t patience = patience_with(entry);
    uint32_t max_runs = is_second_look ? MAX_RUNS_OF_SECOND_LOOK : MAX_RUNS;
    uint64_t steps = 0;
    ProbePlan plan = {.entry = index};
    do {
        const ProbeRecord *record = probe_run(probe, &plan);
        steps += record->steps;
        for (guint i = 0; i < record->hazards->len; i++) {
            ProbedHazard found = g_array_index(record->hazards, ProbedHazard, i);
            found.is_risk |= costs_a_log_line(entry, &found);
            note_hazard(&hunt, &plan, record, &found);
        }
        suggest_runs(&hunt, &plan, record);
    } while (++hunt.runs < MIN(hunt.last_news + patience, max_runs) &&
             steps < (uint64_t)MIN(4 * patience, MAX_RUNS) * STEPS_PER_RUN &&
             agenda_take(hunt.agenda, &plan));

    for (guint i = 0; i < hunt.suspects->len; i++)
        if (!is_innate(&hunt, &g_array_index(hunt.suspects, Suspect, i)))
            g_array_append_vals(suspects, &g_array_index(hunt.suspects, Suspect, i), 1);
    agenda_free(hunt.agenda);
    g_hash_table_unref(hunt.seen);
    g_array_unref(hunt.suspects);
    g_array_unref(hunt.innate);
    return hunt.runs;
}
