// Finds the events that a question is about.
#include "report/why.h"

enum {
    LISTED_TASKS = 12
};

typedef struct WhyQuestion {
    Trace *trace;
    const char *subject;
    uint32_t limit;
    WhyAnswers answers;
} WhyQuestion;

static void clear_answer(void *item) {
    WhyAnswer *answer = item;
    g_string_free(answer->question, TRUE);
    g_string_free(answer->because, TRUE);
    g_string_free(answer->afterwards, TRUE);
    g_array_unref(answer->chain);
}

static GArray *read_chain(Trace *trace, Seq seq) {
    g_autoptr(GArray) back = g_array_new(FALSE, FALSE, sizeof(StoredEvent));
    for (StoredEvent link; trace_event(trace, seq, &link);) {
        g_array_append_val(back, link);
        seq = link.event.cause_seq < seq ? (Seq)link.event.cause_seq : 0;
    }
    GArray *chain = g_array_sized_new(FALSE, FALSE, sizeof(StoredEvent), back->len);
    for (guint i = back->len; i > 0; i--)
        g_array_append_val(chain, g_array_index(back, StoredEvent, i - 1));
    return chain;
}

// NULL once there are enough.
static WhyAnswer *add_answer(WhyQuestion *question, Seq seq) {
    GArray *list = question->answers.list;
    question->answers.has_more = list->len == question->limit;
    if (question->answers.has_more)
        return NULL;
    WhyAnswer answer = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                        read_chain(question->trace, seq)};
    g_array_append_val(list, answer);
    return &g_array_index(list, WhyAnswer, list->len - 1);
}

static void answer_event(WhyQuestion *question, Seq seq) {
    WhyAnswer *answer = add_answer(question, seq);
    if (answer && answer->chain->len > 0)
        answer_word_event(question->trace, answer);
}

static bool answer_from(WhyQuestion *question, const char *statement) {
    Store *store = question->trace->store;
    sqlite3_stmt *row = statement_start(store, statement, "isu", question->trace->run_id,
                                        question->subject, question->limit + 1);
    while (statement_next(store, row))
        answer_event(question, (Seq)sqlite3_column_int64(row, 0));
    return question->answers.list->len > 0;
}

static void answer_hazards(WhyQuestion *question) {
    g_autoptr(GArray) hazards =
        trace_hazards(question->trace, question->subject, question->limit + 1);
    for (guint i = 0; i < hazards->len; i++) {
        const StoredHazard *hazard = &g_array_index(hazards, StoredHazard, i);
        WhyAnswer *answer = add_answer(question, hazard->seq);
        if (answer)
            answer_word_hazard(hazard, answer);
    }
}

// A counterexample was stored for the sake of its hazard.
static void answer_failure(WhyQuestion *question) {
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        question->subject = hazard_info[id].name;
        if (strstr(question->trace->failure, question->subject))
            answer_hazards(question);
    }
    question->subject = NULL;
}

// Each of these returns whether the subject is of its kind.

static bool ask_of_task(WhyQuestion *question) {
    Trace *trace = question->trace;
    uint32_t task_id =
        (uint32_t)statement_run(trace->store, "task_named", "is", trace->run_id, question->subject);
    if (task_id && !answer_from(question, "why_task")) {
        append_printable(question->answers.nothing, "Nothing cancelled %s. ", question->subject);
        write_task_ending(trace, task_id, "It", question->answers.nothing);
    }
    return task_id != 0;
}

static bool ask_of_number(WhyQuestion *question) {
    guint64 seq = 0;
    if (!g_ascii_string_to_unsigned(question->subject, 10, 0, UINT32_MAX, &seq, NULL))
        return false;
    StoredEvent event;
    if (trace_event(question->trace, (Seq)seq, &event))
        answer_event(question, (Seq)seq);
    else
        store_fail(question->trace->store, "run %" G_GINT64_FORMAT " has no event %s in `events`",
                   question->trace->run_id, question->subject);
    return true;
}

static bool ask_of_hazard(WhyQuestion *question) {
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        if (g_str_equal(hazard_info[id].name, question->subject)) {
            answer_hazards(question);
            g_string_printf(question->answers.nothing, "No %s was found", question->subject);
            return true;
        }
    }
    return false;
}

static bool ask_of_known_exception(WhyQuestion *question) {
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++) {
        if (g_str_equal(exception_info[id].name, question->subject) ||
            g_str_equal(exception_info[id].python, question->subject)) {
            question->subject = exception_info[id].name;
            answer_from(question, "why_exception");
            g_string_printf(question->answers.nothing, "No %s was raised", question->subject);
            return true;
        }
    }
    return false;
}

// From 3.12 the work under wait_for is no task of its own, but people still call it by its name.
static bool ask_of_coroutine(WhyQuestion *question) {
    Trace *trace = question->trace;
    if (answer_from(question, "why_coroutine"))
        return true;
    if (!statement_run(trace->store, "has_coroutine", "is", trace->run_id, question->subject))
        return false;
    append_printable(question->answers.nothing, "No cancel or timeout arrived directly in %s",
                     question->subject);
    return true;
}

static void fail_unknown(const WhyQuestion *question) {
    Trace *trace = question->trace;
    g_autoptr(GString) names = g_string_new(NULL);
    sqlite3_stmt *row =
        statement_start(trace->store, "task_names", "iu", trace->run_id, LISTED_TASKS + 1);
    for (int i = 0; statement_next(trace->store, row); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "; its tasks are ",
                               i < LISTED_TASKS ? statement_text(row, 0).bytes : "...");
    store_fail(trace->store,
               "run %" G_GINT64_FORMAT " (%s) has no task, coroutine or exception \"%s\"%s",
               trace->run_id, trace->scenario, question->subject, names->str);
}

WhyAnswers why_ask(Trace *trace, const char *subject, uint32_t limit) {
    WhyQuestion question = {trace, subject, limit,
                            .answers = {.list = g_array_new(FALSE, FALSE, sizeof(WhyAnswer)),
                                        .nothing = g_string_new(NULL)}};
    g_array_set_clear_func(question.answers.list, clear_answer);
    if (!subject) {
        answer_failure(&question);
        answer_from(&question, "why_anything");
        g_string_assign(question.answers.nothing, "Nothing was cancelled, and nothing timed out");
    } else if (!ask_of_task(&question) && !ask_of_number(&question) && !ask_of_hazard(&question) &&
               !ask_of_known_exception(&question) && !ask_of_coroutine(&question) &&
               !answer_from(&question, "why_exception")) {
        fail_unknown(&question);
    }
    return question.answers;
}

void why_clear(WhyAnswers *answers) {
    g_array_unref(answers->list);
    g_string_free(answers->nothing, TRUE);
}
