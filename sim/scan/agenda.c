#include "scan/agenda.h"

enum {
    DELAY_COUNT = 32,
    MAX_QUEUED = 400,
    // What one more delay and one more run count against a lane. The two lanes that find new awaits
    // and try them go faster.
    COST_OF_DELAY = 12,
    COST_OF_RUN = 6,
    COST_OF_LEADING_DELAY = 5,
    COST_OF_LEADING_RUN = 1,
};

typedef struct AgendaLane {
    int64_t id;
    uint32_t spent;
    uint32_t least_delay;        // no queue before it has a run
    GArray *queues[DELAY_COUNT]; // of ProbePlan
    guint taken[DELAY_COUNT];
} AgendaLane;

struct Agenda {
    GArray *lanes; // of AgendaLane
};

static void lane_clear(void *lane) {
    for (uint32_t delay = 0; delay < DELAY_COUNT; delay++)
        g_clear_pointer(&((AgendaLane *)lane)->queues[delay], g_array_unref);
}

Agenda *agenda_new(void) {
    Agenda *agenda = g_new(Agenda, 1);
    agenda->lanes = g_array_new(false, false, sizeof(AgendaLane));
    g_array_set_clear_func(agenda->lanes, lane_clear);
    return agenda;
}

void agenda_free(Agenda *agenda) {
    g_array_unref(agenda->lanes);
    g_free(agenda);
}

static AgendaLane *lane_named(Agenda *agenda, int64_t id) {
    guint index = 0;
    while (index < agenda->lanes->len && g_array_index(agenda->lanes, AgendaLane, index).id != id)
        index++;
    if (index == agenda->lanes->len)
        g_array_append_vals(agenda->lanes, &(AgendaLane){.id = id}, 1);
    return &g_array_index(agenda->lanes, AgendaLane, index);
}

void agenda_add(Agenda *agenda, int64_t lane_id, uint32_t delay, const ProbePlan *plan) {
    AgendaLane *lane = lane_named(agenda, lane_id);
    delay = MIN(delay, DELAY_COUNT - 1);
    if (!lane->queues[delay])
        lane->queues[delay] = g_array_new(false, false, sizeof(ProbePlan));
    if (lane->queues[delay]->len < MAX_QUEUED)
        g_array_append_vals(lane->queues[delay], plan, 1);
    lane->least_delay = MIN(lane->least_delay, delay);
}

static bool has_run(AgendaLane *lane) {
    for (; lane->least_delay < DELAY_COUNT; lane->least_delay++) {
        const GArray *queue = lane->queues[lane->least_delay];
        if (queue && lane->taken[lane->least_delay] < queue->len)
            return true;
    }
    return false;
}

static uint32_t cost_of(const AgendaLane *lane) {
    return lane->spent + lane->least_delay *
                             (lane->id > LANE_UNCANCELLED ? COST_OF_DELAY : COST_OF_LEADING_DELAY);
}

bool agenda_take(Agenda *agenda, ProbePlan *plan) {
    AgendaLane *best = NULL;
    for (guint i = 0; i < agenda->lanes->len; i++) {
        AgendaLane *lane = &g_array_index(agenda->lanes, AgendaLane, i);
        if (has_run(lane) && (!best || cost_of(lane) < cost_of(best)))
            best = lane;
    }
    if (!best)
        return false;
    best->spent += best->id > LANE_UNCANCELLED ? COST_OF_RUN : COST_OF_LEADING_RUN;
    *plan =
        g_array_index(best->queues[best->least_delay], ProbePlan, best->taken[best->least_delay]++);
    return true;
}
