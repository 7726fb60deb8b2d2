// Threads take the files in turn, and whichever finishes the earliest one that is outstanding
// stores and reports all that are ready, so that the order never depends on the threads.
#include "cli/check.h"

#include "base/pool.h"

enum {
    // A transaction costs milliseconds, and a long recording holds memory and open files.
    RUNS_IN_A_BATCH = 512,
    EVENTS_IN_A_BATCH = 100000,
    // How far the other threads may get ahead of a slow file.
    MAX_JOBS_AHEAD = 256,
    MAX_JOBS_IN_A_TURN = 32,
    TURNS_FOR_A_THREAD = 64,
};

typedef struct Schedule {
    CheckCommand *check;
    CheckReport *report;
    CancelsimDatabase *database;
    bool store_failed;
    GPtrArray *simulators; // one for each worker

    GMutex lock;
    GCond advanced;
    uint32_t done;     // jobs with none unfinished before them
    uint32_t reported; // those from here to `done` are the batch
    uint32_t batch_runs;
    uint64_t batch_events;
} Schedule;

static bool store_runs(const Schedule *schedule, CancelsimError **error) {
    g_autoptr(GPtrArray) recordings = g_ptr_array_new();
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (uint32_t i = schedule->reported; i < schedule->done; i++) {
        CheckedFile *job = schedule->check->jobs->pdata[i];
        for (RuntimeId id = 0; !job->error && id < RUNTIME_COUNT; id++) {
            if (job->recordings[id]) {
                g_ptr_array_add(recordings, job->recordings[id]);
                g_ptr_array_add(results, job->results[id]);
            }
        }
    }
    g_autofree int64_t *run_ids = g_new0(int64_t, recordings->len);
    GError *problem = NULL;
    if (recordings->len && !store_add_runs(schedule->database, (Recording **)recordings->pdata,
                                           recordings->len, run_ids, &problem)) {
        *error = error_from_glib(problem);
        return false;
    }
    for (uint32_t i = 0; i < results->len; i++)
        ((CancelsimResult *)results->pdata[i])->run_id = run_ids[i];
    return true;
}

static bool store_searches(const Schedule *schedule, CancelsimSimulator *simulator,
                           CancelsimError **error) {
    for (uint32_t i = schedule->reported; i < schedule->done; i++) {
        CheckedFile *job = schedule->check->jobs->pdata[i];
        job->searches.simulator = simulator;
        if (!job->error && !summary_store(&job->searches, schedule->database, error))
            return false;
    }
    return true;
}

static void end_batch(Schedule *schedule, CancelsimSimulator *simulator) {
    CancelsimError *error = NULL;
    if (schedule->database && !schedule->store_failed &&
        !(store_runs(schedule, &error) && store_searches(schedule, simulator, &error))) {
        cli_fail(error);
        schedule->store_failed = true;
    }
    for (; schedule->reported < schedule->done; schedule->reported++) {
        CheckedFile *job = schedule->check->jobs->pdata[schedule->reported];
        report_job(schedule->report, job, simulator);
        job_clear(job);
    }
    schedule->batch_runs = 0;
    schedule->batch_events = 0;
}

static void collect_finished(Schedule *schedule, CancelsimSimulator *simulator) {
    GPtrArray *jobs = schedule->check->jobs;
    while (schedule->done < jobs->len && ((CheckedFile *)jobs->pdata[schedule->done])->is_done) {
        const CheckedFile *job = jobs->pdata[schedule->done++];
        for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
            schedule->batch_runs += job->results[id] != NULL;
            schedule->batch_events += job->results[id] ? job->results[id]->event_count : 0;
        }
        if (!schedule->database || schedule->done == jobs->len ||
            schedule->batch_runs >= RUNS_IN_A_BATCH || schedule->batch_events >= EVENTS_IN_A_BATCH)
            end_batch(schedule, simulator);
    }
    g_cond_broadcast(&schedule->advanced);
}

// Where there are thousands of small files, taking the lock for each would cost as much as they do.
static uint32_t jobs_in_a_turn(const CheckCommand *check) {
    return CLAMP(check->jobs->len / (check->invocation->jobs * TURNS_FOR_A_THREAD), 1,
                 MAX_JOBS_IN_A_TURN);
}

static void load_job(G_GNUC_UNUSED uint32_t worker, uint32_t index, void *check) {
    job_load(check, ((CheckCommand *)check)->jobs->pdata[index]);
}

static void take_turn(uint32_t worker, uint32_t index, void *context) {
    Schedule *schedule = context;
    const CheckCommand *check = schedule->check;
    uint32_t turn = jobs_in_a_turn(check);
    uint32_t first = index * turn;
    uint32_t end = MIN(first + turn, check->jobs->len);
    g_mutex_lock(&schedule->lock);
    while (first - schedule->done >= MAX_JOBS_AHEAD + turn * check->invocation->jobs)
        g_cond_wait(&schedule->advanced, &schedule->lock);
    g_mutex_unlock(&schedule->lock);
    for (uint32_t i = first; i < end; i++) {
        job_load(check, check->jobs->pdata[i]);
        job_run(check, check->jobs->pdata[i], schedule->simulators->pdata[worker]);
    }
    g_mutex_lock(&schedule->lock);
    for (uint32_t i = first; i < end; i++)
        ((CheckedFile *)check->jobs->pdata[i])->is_done = true;
    collect_finished(schedule, schedule->simulators->pdata[worker]);
    g_mutex_unlock(&schedule->lock);
}

// Bad input stores nothing, so every file is loaded first. The others are still checked.
static bool open_database(Schedule *schedule, Pool *pool) {
    pool_run(pool, schedule->check->jobs->len, load_job, schedule->check);
    for (uint32_t i = 0; i < schedule->check->jobs->len; i++)
        if (((CheckedFile *)schedule->check->jobs->pdata[i])->error)
            return true;
    CancelsimError *error = NULL;
    schedule->database = cancelsim_database_open(schedule->check->invocation->database, &error);
    schedule->check->stores = schedule->database != NULL;
    if (error)
        cli_fail(error);
    return schedule->check->stores;
}

static ExitStatus check_with(Schedule *schedule, Pool *pool) {
    if (schedule->check->invocation->database && !open_database(schedule, pool))
        return STATUS_BAD_INPUT;
    report_begin(schedule->report);
    uint32_t turn = jobs_in_a_turn(schedule->check);
    pool_run(pool, (schedule->check->jobs->len + turn - 1) / turn, take_turn, schedule);
    cancelsim_database_close(schedule->database);
    return report_end(schedule->report, !schedule->store_failed);
}

ExitStatus check_all(CheckCommand *check, CheckReport *report) {
    const Invocation *invocation = check->invocation;
    g_autoptr(GPtrArray) simulators =
        g_ptr_array_new_with_free_func((GDestroyNotify)cancelsim_simulator_free);
    CancelsimError *error = NULL;
    while (!error && simulators->len < MIN(invocation->jobs, check->jobs->len)) {
        CancelsimSimulator *simulator = cancelsim_simulator_new(&invocation->limits, &error);
        if (simulator)
            g_ptr_array_add(simulators, simulator);
    }
    if (!simulators->len)
        return cli_fail(error);
    cancelsim_error_free(error);
    Pool *pool = pool_new(simulators->len);
    ExitStatus status =
        check_with(&(Schedule){.check = check, .report = report, .simulators = simulators}, pool);
    pool_free(pool);
    return status;
}
