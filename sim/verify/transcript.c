#include "verify/transcript.h"

#include "export/stub_uses.h"
#include "vm/core/frame.h"
#include "vm/core/task.h"
#include "vm/objects/objects.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_TRANSCRIPT_BYTES = 128 << 20
};

static bool chars_are(Chars chars, const char *text) {
    return chars.length == strlen(text) && memcmp(chars.bytes, text, chars.length) == 0;
}

static Chars read_until(const char **at, const char *ends) {
    Chars chars = {*at, (uint32_t)strcspn(*at, ends)};
    *at += chars.length;
    return chars;
}

bool observation_read(const char **text, Observation *observation) {
    const char *end = strchr(*text, '\n');
    if (!end)
        return false;
    char *number = NULL;
    observation->callbacks = g_ascii_strtoull(*text, &number, 10);
    observation->time_ns = g_ascii_strtoll(number, &number, 10);
    observation->task = (uint32_t)g_ascii_strtoull(number, &number, 10);
    observation->site = (SiteId)g_ascii_strtoull(number, &number, 10);
    const char *at = MIN(number + 1, end);
    observation->kind = read_until(&at, " \n");
    at = MIN(at + 1, end);
    observation->detail = read_until(&at, "\n");
    *text = end + 1;
    return true;
}

bool observation_is_outcome(const Observation *observation) {
    return chars_are(observation->kind, "outcome");
}

void observation_write_detail(const Observation *observation, GString *out) {
    const char *end = observation->detail.bytes + observation->detail.length;
    for (const char *at = observation->detail.bytes; at < end; at++) {
        char byte = *at;
        if (byte == '\\' && *++at != '\\')
            byte = *at == 'n' ? '\n' : '\0';
        g_string_append_c(out, byte);
    }
}

typedef struct Scribe {
    Observer observer;
    Transcript *transcript;
    GString *detail;
} Scribe;

EventSet observed_kinds(void) {
    return event_bit(EVENT_LOG) | event_bit(EVENT_CANCEL_DELIVERED) | event_bit(EVENT_CAUGHT) |
           event_bit(EVENT_FINALLY_ENTERED) | event_bit(EVENT_TIMEOUT_TRANSLATED);
}

void observation_write(const Observation *observation, GString *out) {
    g_string_append_printf(out, "%" PRIu64 " %" PRId64 " %u %u %s ", observation->callbacks,
                           observation->time_ns, observation->task, observation->site,
                           observation->kind.bytes);
    for (uint32_t i = 0; i < observation->detail.length; i++) {
        char byte = observation->detail.bytes[i];
        if (byte == '\\' || byte == '\n' || !byte)
            g_string_append(out, byte == '\\' ? "\\\\" : byte ? "\\n" : "\\0");
        else
            g_string_append_c(out, byte);
    }
    g_string_append_c(out, '\n');
}

static void remember_name(GPtrArray *names, Machine *machine, const Task *task) {
    if (task->serial >= names->len)
        g_ptr_array_set_size(names, (int)task->serial + 1);
    if (!names->pdata[task->serial]) {
        GString *name = g_string_new(NULL);
        task_write_name(machine, task, name);
        names->pdata[task->serial] = g_string_free(name, false);
    }
}

static void note_obstacle(Transcript *transcript, const Machine *machine, const Event *event) {
    if (transcript->obstacle || !is_string(event->subject))
        return;
    const char *text = string_chars(machine, event->subject).bytes;
    if (event->kind == EVENT_MARKED && event->reason == MARK_OF_GAP)
        transcript->obstacle = g_strconcat("the simulator went on with an unknown: ", text, NULL);
    else if (event->kind == EVENT_CHOSE && !g_ascii_isdigit(*text) && !stub_can_follow(text))
        transcript->obstacle = g_strconcat("a script cannot make the guess that ", text, NULL);
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Scribe *scribe = (Scribe *)self;
    if (event->kind == EVENT_CHOSE || event->kind == EVENT_MARKED) {
        note_obstacle(scribe->transcript, machine, event);
        return;
    }
    if ((event->kind == EVENT_CANCEL_DELIVERED && event->reason != DELIVERY_AT_AWAIT) ||
        scribe->transcript->text->len > MAX_TRANSCRIPT_BYTES)
        return;
    GString *detail = g_string_truncate(scribe->detail, 0);
    if (event->kind == EVENT_LOG)
        event_write_detail(machine, event, detail);
    else if (event->kind == EVENT_CAUGHT)
        g_string_append(detail, type_name_of(machine, event->subject));
    if (event->task)
        remember_name(scribe->transcript->task_names, machine, event->task);
    // The recorder sees a cancel come out of the innermost await, even if that is a model's.
    const Frame *frame =
        event->kind == EVENT_CANCEL_DELIVERED ? frame_around(machine, machine->running) : NULL;
    Observation line = {.callbacks = machine->state.callbacks,
                        .time_ns = machine->state.now,
                        .task = event->task ? event->task->serial : 0,
                        .site = frame ? frame_place(machine, frame)->site : event->site,
                        .kind = {event_info[event->kind].name, 0}};
    // A real interpreter prints a log of several lines as it would several logs.
    for (const char *at = detail->str, *end = at + detail->len; at <= end;
         at += line.detail.length + 1) {
        const char *line_end =
            event->kind == EVENT_LOG ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        line.detail = (Chars){at, (uint32_t)((line_end ? line_end : end) - at)};
        observation_write(&line, scribe->transcript->text);
    }
}

static void write_outcome(Transcript *transcript, const CancelsimResult *result) {
    g_autofree char *detail = transcript->outcome == OUTCOME_RAISED
                                  ? g_strconcat("raised ", result->exception, NULL)
                                  : g_strdup(result->outcome);
    Observation ending = {.callbacks = transcript->callbacks,
                          .time_ns = result->end_ns,
                          .kind = {"outcome", 0},
                          .detail = {detail, (uint32_t)strlen(detail)}};
    observation_write(&ending, transcript->text);
}

Transcript *transcript_simulate(CancelsimSimulator *simulator, const Scenario *scenario,
                                const CancelsimOptions *options, CancelsimError **error) {
    Transcript *transcript = g_new0(Transcript, 1);
    transcript->text = g_string_new(NULL);
    transcript->task_names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) detail = g_string_new(NULL);
    Scribe scribe = {{observed_kinds() | event_bit(EVENT_CHOSE) | event_bit(EVENT_MARKED), notice},
                     transcript,
                     detail};
    RunExtras extras = {.observer = &scribe.observer, .skip_evidence = true};
    CancelsimResult *result = simulator_run(simulator, scenario, options, &extras, error);
    if (!result) {
        transcript_free(transcript);
        return NULL;
    }
    const State *state = &simulator_machine(simulator)->state;
    transcript->outcome = (Outcome)state->outcome;
    transcript->callbacks = state->callbacks;
    transcript->reason = g_strdup(result->reason);
    bool is_whole =
        transcript->text->len <= MAX_TRANSCRIPT_BYTES || transcript->outcome == OUTCOME_LIMIT;
    write_outcome(transcript, result);
    cancelsim_result_free(result);
    if (is_whole)
        return transcript;
    *error = error_new(
        "the run is too long to compare (over %d MiB of events); end it sooner with --until",
        MAX_TRANSCRIPT_BYTES >> 20);
    transcript_free(transcript);
    return NULL;
}

void transcript_free(Transcript *transcript) {
    if (!transcript)
        return;
    g_string_free(transcript->text, true);
    g_ptr_array_unref(transcript->task_names);
    g_free(transcript->reason);
    g_free(transcript->obstacle);
    g_free(transcript);
}

static bool chars_equal(Chars one, Chars other) {
    return one.length == other.length && memcmp(one.bytes, other.bytes, one.length) == 0;
}

static bool ends_as(const Observation *observation, const char *outcome) {
    return observation_is_outcome(observation) && chars_are(observation->detail, outcome);
}

static bool are_alike(const Observation *one, const Observation *other, Likeness likeness) {
    // An interpreter that has died cannot say when.
    if (ends_as(other, "spin") || ends_as(other, "crash"))
        return ends_as(one, outcome_info[OUTCOME_RUNTIME_FAULT].name);
    // Nor can it tell a wait for the world outside from a deadlock.
    if (likeness == SAME_TASKS && ends_as(one, "running") && ends_as(other, "deadlock"))
        return true;
    return chars_equal(one->kind, other->kind) && chars_equal(one->detail, other->detail) &&
           one->time_ns == other->time_ns && (one->site == other->site || !other->site) &&
           (one->task == other->task || likeness == SAME_TO_THE_PROGRAM) &&
           (one->callbacks == other->callbacks || likeness != SAME_CALLBACKS);
}

static bool ran_away(const char *text) {
    return g_str_has_suffix(text, " 0 0 outcome limit\n") ||
           g_str_has_suffix(text, " 0 0 outcome spin\n");
}

int64_t transcripts_part_at(const char *simulated, const char *other, Likeness likeness) {
    bool both_ran_away = ran_away(simulated) && ran_away(other);
    Observation first;
    Observation second;
    for (int64_t shared = 0; observation_read(&simulated, &first); shared++) {
        if (!observation_read(&other, &second))
            return shared;
        if (both_ran_away && (observation_is_outcome(&first) || observation_is_outcome(&second)))
            break;
        if (!are_alike(&first, &second, likeness))
            return shared;
    }
    return -1;
}
