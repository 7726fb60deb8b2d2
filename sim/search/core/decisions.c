#include "search/core/decisions.h"

enum {
    MAX_DECISIONS = 1 << 16
};

void decisions_init(Decisions *decisions) {
    *decisions = (Decisions){.picks = g_array_new(false, false, sizeof(Pick)),
                             .counts = g_array_new(false, false, sizeof(uint32_t))};
}

void decisions_clear(Decisions *decisions) {
    g_array_unref(decisions->picks);
    g_array_unref(decisions->counts);
}

static void rewind_decisions(Decisions *decisions) {
    decisions->position = 0;
    decisions->inner_count = 0;
    decisions->next_pick = 0;
    decisions->overflowed = false;
}

void decisions_begin(Decisions *decisions, Picks picks) {
    g_array_set_size(decisions->picks, 0);
    g_array_append_vals(decisions->picks, picks.at, picks.count);
    rewind_decisions(decisions);
}

bool decisions_advance(Decisions *decisions, uint32_t most_picks) {
    GArray *picks = decisions->picks;
    uint32_t kept = picks->len;
    for (uint32_t position = decisions->position; position-- > 0;) {
        Pick next = {position, 1};
        if (kept > 0 && g_array_index(picks, Pick, kept - 1).position == position)
            next.option += g_array_index(picks, Pick, --kept).option;
        if (kept < most_picks &&
            next.option < g_array_index(decisions->counts, uint32_t, position)) {
            g_array_set_size(picks, kept);
            g_array_append_val(picks, next);
            rewind_decisions(decisions);
            return true;
        }
    }
    return false;
}

static void roll(Decisions *decisions, DecisionKind kind, uint32_t count) {
    if (g_rand_int(decisions->dice) % decisions->odds[kind] != 0)
        return;
    Pick pick = {decisions->position, g_rand_int(decisions->dice) % count};
    if (pick.option != 0)
        g_array_append_val(decisions->picks, pick);
}

uint32_t decide(Decisions *decisions, DecisionKind kind, uint32_t count) {
    if (count < 2)
        return 0;
    if (decisions->position == MAX_DECISIONS) {
        decisions->overflowed = true;
        return 0;
    }
    if (decisions->dice)
        roll(decisions, kind, count);
    decisions->inner_count += kind != DECISION_OUTSIDE;
    uint32_t position = decisions->position++;
    if (position == decisions->counts->len)
        g_array_set_size(decisions->counts, position + 1);
    g_array_index(decisions->counts, uint32_t, position) = count;

    if (decisions->next_pick == decisions->picks->len)
        return 0;
    Pick pick = g_array_index(decisions->picks, Pick, decisions->next_pick);
    if (pick.position != position)
        return 0;
    decisions->next_pick++;
    // Picks that were edited, to simplify a run, may no longer fit.
    return pick.option < count ? pick.option : 0;
}

void decisions_retract(Decisions *decisions) {
    g_array_index(decisions->counts, uint32_t, decisions->position - 1) = 1;
}
