// Answers "why was this cancelled?" and its like from a stored run, by following causes back.
#pragma once

#include "report/json.h"
#include "report/terminal.h"
#include "store/trace.h"

typedef struct WhyAnswer {
    GString *question; // these three are safe for a terminal
    GString *because;
    GString *afterwards; // may be empty
    GArray *chain;       // of StoredEvent, the first cause first
} WhyAnswer;

typedef struct WhyAnswers {
    GArray *list; // of WhyAnswer
    bool has_more;
    GString *nothing; // why the list is empty
} WhyAnswers;

// `subject` is a task, a coroutine, an exception's class, a hazard, an event's number, or NULL for
// all that was cancelled or timed out. A subject that the run knows nothing of fails the store.
WhyAnswers why_ask(Trace *trace, const char *subject, uint32_t limit);
void why_clear(WhyAnswers *answers);

void why_write_text(const Trace *trace, const WhyAnswers *answers, Terminal terminal);
void why_write_json(const Trace *trace, const WhyAnswers *answers, Json *json);

// For why.c: puts an event, whose chain is set, or a hazard into words.
void answer_word_event(Trace *trace, WhyAnswer *answer);
void answer_word_hazard(const StoredHazard *hazard, WhyAnswer *answer);
// As printf, but what results is made safe for a terminal.
G_GNUC_PRINTF(2, 3) void append_printable(GString *out, const char *format, ...);
// How the task ended, as a sentence without its full stop.
void write_task_ending(Trace *trace, uint32_t task_id, const char *name, GString *out);
