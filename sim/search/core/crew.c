#include "search/core/crew.h"

// Fewer jobs than this take less time than waking a thread.
enum {
    JOBS_WORTH_SHARING = 8
};

typedef struct Hand {
    Crew *crew;
    Walker *walker;
    GThread *thread;
} Hand;

struct Crew {
    const Plan *plan;
    Walker *leader;
    GPtrArray *hands; // NULL until they are first needed

    GMutex lock;
    GCond changed;
    uint64_t round;
    bool open;        // hands may still join this round
    uint32_t working; // hands that have joined it and are not done
    bool dismissed;

    Job *job;
    void *context;
    uint32_t count;
    atomic_uint next;
};

static void do_jobs(Crew *crew, Walker *walker) {
    for (uint32_t index; (index = atomic_fetch_add(&crew->next, 1)) < crew->count;)
        crew->job(walker, index, crew->context);
}

static void *serve(void *data) {
    Hand *hand = data;
    Crew *crew = hand->crew;
    uint64_t round = 0;
    g_mutex_lock(&crew->lock);
    while (!crew->dismissed) {
        if (!crew->open || crew->round == round) {
            g_cond_wait(&crew->changed, &crew->lock);
            continue;
        }
        round = crew->round;
        crew->working++;
        g_mutex_unlock(&crew->lock);
        do_jobs(crew, hand->walker);
        g_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            g_cond_broadcast(&crew->changed);
    }
    g_mutex_unlock(&crew->lock);
    return NULL;
}

static void hand_free(void *data) {
    Hand *hand = data;
    if (hand->thread)
        g_thread_join(hand->thread);
    if (hand->walker)
        walker_free(hand->walker);
    g_free(hand);
}

// A search gives the same result with fewer threads, so it makes do with those that it can get.
static void hire(Crew *crew) {
    crew->hands = g_ptr_array_new_with_free_func(hand_free);
    for (uint32_t i = 1; i < crew->plan->options->jobs; i++) {
        Hand *hand = g_new(Hand, 1);
        *hand = (Hand){crew, walker_new(crew->plan), NULL};
        if (hand->walker)
            hand->thread = g_thread_try_new("explore", serve, hand, NULL);
        g_ptr_array_add(crew->hands, hand);
    }
}

Crew *crew_new(const Plan *plan) {
    Walker *leader = walker_new(plan);
    if (!leader)
        return NULL;
    Crew *crew = g_new0(Crew, 1);
    crew->plan = plan;
    crew->leader = leader;
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->changed);
    return crew;
}

static void announce(Crew *crew, bool *flag) {
    g_mutex_lock(&crew->lock);
    *flag = true;
    crew->round++;
    g_cond_broadcast(&crew->changed);
    g_mutex_unlock(&crew->lock);
}

void crew_free(Crew *crew) {
    announce(crew, &crew->dismissed);
    g_clear_pointer(&crew->hands, g_ptr_array_unref);
    walker_free(crew->leader);
    g_mutex_clear(&crew->lock);
    g_cond_clear(&crew->changed);
    g_free(crew);
}

Walker *crew_leader(const Crew *crew) {
    return crew->leader;
}

void crew_run(Crew *crew, uint32_t count, Job *job, void *context) {
    crew->job = job;
    crew->context = context;
    crew->count = count;
    atomic_store(&crew->next, 0);
    if (count >= JOBS_WORTH_SHARING) {
        if (!crew->hands)
            hire(crew);
        announce(crew, &crew->open);
    }
    do_jobs(crew, crew->leader);
    g_mutex_lock(&crew->lock);
    crew->open = false;
    while (crew->working > 0)
        g_cond_wait(&crew->changed, &crew->lock);
    g_mutex_unlock(&crew->lock);
}
