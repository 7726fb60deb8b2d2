#include "search/reach/gaps.h"

#include "vm/objects/objects.h"

// Of several texts for a site the least is kept, so that the order of runs makes no difference.
static void add_gap(GArray *found, SiteId site, const char *text) {
    uint32_t i = 0;
    while (i < found->len && g_array_index(found, Assumption, i).site < site)
        i++;
    if (i < found->len && g_array_index(found, Assumption, i).site == site) {
        if (strcmp(g_array_index(found, Assumption, i).text, text) <= 0)
            return;
        g_array_remove_index(found, i);
    }
    g_array_insert_vals(found, i, &(Assumption){site, g_strdup(text)}, 1);
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Gaps *gaps = (Gaps *)self;
    if (event->reason != MARK_OF_GAP)
        return;
    const char *text = string_chars(machine, event->subject).bytes;
    g_mutex_lock(&gaps->lock);
    add_gap(gaps->found, event->site, text);
    g_mutex_unlock(&gaps->lock);
}

static void assumption_clear(void *assumption) {
    g_free((char *)((Assumption *)assumption)->text);
}

void gaps_init(Gaps *gaps) {
    gaps->observer = (Observer){event_bit(EVENT_MARKED), notice};
    g_mutex_init(&gaps->lock);
    gaps->found = g_array_new(false, false, sizeof(Assumption));
    g_array_set_clear_func(gaps->found, assumption_clear);
}

void gaps_clear(Gaps *gaps) {
    g_mutex_clear(&gaps->lock);
    g_array_unref(gaps->found);
}
