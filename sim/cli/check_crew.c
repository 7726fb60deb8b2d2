// Threads take the files in turn, and whichever finishes the earliest one that is outstanding
// stores and reports all that are ready, so that the order never depends on the threads.
#include "cli/check.h"

enum {
    // A transaction costs milliseconds, and a long recording holds memory and open files.
    RUNS_IN_A_BATCH = 512,
    EVENTS_IN_A_BATCH = 100000,
    // How far the other threads may get ahead of a slow file.
    MAX_JOBS_AHEAD = 256,
    MAX_JOBS_IN_A_TURN = 32,
    TURNS_FOR_A_THREAD = 64,
};

typedef struct Crew {
    Check *check;
    Report *report;
    CancelsimDatabase *database;
    bool store_failed;
    bool is_loading; // the threads only load the files

    GMutex lock;
    GCond advanced;
    uint32_t taken;    // jobs that a thread has begun
    uint32_t done;     // jobs with none unfinished before them
    uint32_t reported; // those from here to `done` are the batch
    uint32_t batch_runs;
    uint64_t batch_events;
} Crew;

typedef struct Worker {
    Crew *crew;
    CancelsimSimulator *simulator;
    GThread *thread;
} Worker;

static bool store_runs(const Crew *crew, CancelsimError **error) {
    g_autoptr(GPtrArray) recordings = g_ptr_array_new();
    g_autoptr(GPtrArray) results = g_ptr_array_new();
    for (uint32_t i = crew->reported; i < crew->done; i++) {
        Job *job = crew->check->jobs->pdata[i];
        for (RuntimeId id = 0; !job->error && id < RUNTIME_COUNT; id++) {
            if (job->recordings[id]) {
                g_ptr_array_add(recordings, job->recordings[id]);
                g_ptr_array_add(results, job->results[id]);
            }
        }
    }
    g_autofree int64_t *run_ids = g_new0(int64_t, recordings->len);
    GError *problem = NULL;
    if (recordings->len && !store_add_runs(crew->database, (Recording **)recordings->pdata,
                                           recordings->len, run_ids, &problem)) {
        *error = error_from_glib(problem);
        return false;
    }
    for (uint32_t i = 0; i < results->len; i++)
        ((CancelsimResult *)results->pdata[i])->run_id = run_ids[i];
    return true;
}

static bool store_searches(const Crew *crew, CancelsimSimulator *simulator,
                           CancelsimError **error) {
    for (uint32_t i = crew->reported; i < crew->done; i++) {
        Job *job = crew->check->jobs->pdata[i];
        for (RuntimeId id = 0; !job->error && id < RUNTIME_COUNT; id++) {
            if (!job->searches[id])
                continue;
            SearchOptions options = job_search_options(crew->check, id);
            Summary summary = job_summary(crew->check, job, &options, simulator);
            if (!summary_store(&summary, crew->database, error))
                return false;
        }
    }
    return true;
}

static void end_batch(Crew *crew, CancelsimSimulator *simulator) {
    CancelsimError *error = NULL;
    if (crew->database && !crew->store_failed &&
        !(store_runs(crew, &error) && store_searches(crew, simulator, &error))) {
        cli_fail(error);
        crew->store_failed = true;
    }
    for (; crew->reported < crew->done; crew->reported++) {
        Job *job = crew->check->jobs->pdata[crew->reported];
        report_job(crew->report, job, simulator);
        job_clear(job);
    }
    crew->batch_runs = 0;
    crew->batch_events = 0;
}

static void collect_finished(Crew *crew, CancelsimSimulator *simulator) {
    GPtrArray *jobs = crew->check->jobs;
    while (crew->done < jobs->len && ((Job *)jobs->pdata[crew->done])->is_done) {
        const Job *job = jobs->pdata[crew->done++];
        for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
            crew->batch_runs += job->results[id] != NULL;
            crew->batch_events += job->results[id] ? job->results[id]->event_count : 0;
        }
        if (!crew->database || crew->done == jobs->len || crew->batch_runs >= RUNS_IN_A_BATCH ||
            crew->batch_events >= EVENTS_IN_A_BATCH)
            end_batch(crew, simulator);
    }
    g_cond_broadcast(&crew->advanced);
}

// Where there are thousands of small files, taking the lock for each would cost as much as they do.
static uint32_t jobs_in_a_turn(const Check *check) {
    return CLAMP(check->jobs->len / (check->invocation->jobs * TURNS_FOR_A_THREAD), 1,
                 MAX_JOBS_IN_A_TURN);
}

static void *work(void *context) {
    Worker *worker = context;
    Crew *crew = worker->crew;
    GPtrArray *jobs = crew->check->jobs;
    uint32_t turn = jobs_in_a_turn(crew->check);
    g_mutex_lock(&crew->lock);
    while (crew->taken < jobs->len) {
        if (!crew->is_loading &&
            crew->taken - crew->done >= MAX_JOBS_AHEAD + turn * crew->check->invocation->jobs) {
            g_cond_wait(&crew->advanced, &crew->lock);
            continue;
        }
        uint32_t first = crew->taken;
        uint32_t end = crew->taken = MIN(first + turn, jobs->len);
        g_mutex_unlock(&crew->lock);
        for (uint32_t i = first; i < end; i++) {
            job_load(crew->check, jobs->pdata[i]);
            if (!crew->is_loading)
                job_run(crew->check, jobs->pdata[i], worker->simulator);
        }
        g_mutex_lock(&crew->lock);
        for (uint32_t i = first; i < end; i++)
            ((Job *)jobs->pdata[i])->is_done = !crew->is_loading;
        collect_finished(crew, worker->simulator);
    }
    g_mutex_unlock(&crew->lock);
    return NULL;
}

// A thread that cannot be had only makes it slower.
static void work_through(Crew *crew, Worker *workers, uint32_t count) {
    crew->taken = 0;
    for (uint32_t i = 1; i < count; i++)
        workers[i].thread = g_thread_try_new("check", work, &workers[i], NULL);
    work(&workers[0]);
    for (uint32_t i = 1; i < count; i++)
        if (workers[i].thread)
            g_thread_join(workers[i].thread);
}

// Bad input stores nothing, so every file is loaded first. The others are still checked.
static bool open_database(Crew *crew, Worker *workers, uint32_t count) {
    crew->is_loading = true;
    work_through(crew, workers, count);
    crew->is_loading = false;
    for (uint32_t i = 0; i < crew->check->jobs->len; i++)
        if (((Job *)crew->check->jobs->pdata[i])->error)
            return true;
    CancelsimError *error = NULL;
    crew->database = cancelsim_database_open(crew->check->invocation->database, &error);
    crew->check->stores = crew->database != NULL;
    if (error)
        cli_fail(error);
    return crew->check->stores;
}

static ExitStatus check_with(Crew *crew, Worker *workers, uint32_t count) {
    if (crew->check->invocation->database && !open_database(crew, workers, count))
        return STATUS_BAD_INPUT;
    report_begin(crew->report);
    work_through(crew, workers, count);
    cancelsim_database_close(crew->database);
    return report_end(crew->report, !crew->store_failed);
}

ExitStatus check_all(Check *check, Report *report) {
    Crew crew = {.check = check, .report = report};
    const Invocation *invocation = check->invocation;
    uint32_t wanted = MIN(invocation->jobs, check->jobs->len);
    g_autofree Worker *workers = g_new0(Worker, wanted);
    CancelsimError *error = NULL;
    uint32_t count = 0;
    while (count < wanted &&
           (workers[count].simulator = cancelsim_simulator_new(&invocation->limits, &error)))
        workers[count++].crew = &crew;
    if (!count)
        return cli_fail(error);
    cancelsim_error_free(error);
    ExitStatus status = check_with(&crew, workers, count);
    for (uint32_t i = 0; i < count; i++)
        cancelsim_simulator_free(workers[i].simulator);
    return status;
}
