// A machine's memory, and what is set up before a run.
#include "vm/compiler/code.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/clock.h"
#include "vm/objects/objects.h"

#include <sys/mman.h>
#include <sys/resource.h>

const Limits default_limits = {
    .steps = 1000000000, .memory_bytes = 1ULL << 30, .tasks = 3000000, .recursion = 900};

const Layout machine_state_layout = {
    .size = sizeof(State),
    .instants = FIELD(State, now),
    .values = FIELD(State, result),
    .refs = FIELD(State, globals) | FIELD(State, script) | FIELD(State, first_task) |
            FIELD(State, last_task) | FIELD(State, timers) | FIELD(State, wheel) |
            FIELD(State, scheduler) | FIELD(State, hazards) | FIELD(State, expectations) |
            FIELD(State, choices) | FIELD(State, objects) | FIELD(State, hooks) |
            FIELD(State, name_counts) | FIELD(State, made_names) | FIELD(State, made_name_texts),
    .trace = ((uint64_t)1 << sizeof(State) / 4) - FIELD(State, name_counts),
};

// A large heap is swept through again and again, and a small run should clear no huge page. So a
// machine begins a little before the first.
enum {
    HUGE_PAGE_BYTES = 2 << 20,
    SMALL_RUN_BYTES = 256 << 10,
    UNUSED_BYTES = HUGE_PAGE_BYTES - SMALL_RUN_BYTES,
};

// Under a cap on address space, several machines and the C heap must all fit.
static uint64_t heap_that_fits(uint64_t wanted_bytes) {
    enum {
        LEAST = 1 << 20
    };
    struct rlimit cap;
    uint64_t bytes = MIN(wanted_bytes, UINT32_MAX - LEAST);
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        bytes = MIN(bytes, cap.rlim_cur / (2 * (uint64_t)g_get_num_processors()));
    return heap_rounded(MAX(bytes, LEAST));
}

Machine *machine_new(const Limits *limits) {
    uint64_t heap_bytes = heap_that_fits(limits->memory_bytes);
    // The kernel aligns a mapping that is a whole number of huge pages.
    size_t huge_pages = (heap_bytes + heap_bytes / 4) / HUGE_PAGE_BYTES + 1;
    size_t reserved_bytes = SMALL_RUN_BYTES + huge_pages * HUGE_PAGE_BYTES;
    char *mapping = mmap(NULL, UNUSED_BYTES + reserved_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping + HUGE_PAGE_BYTES, huge_pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    Machine *machine = (Machine *)(mapping + UNUSED_BYTES);
    machine->limits = *limits;
    machine->reserved_bytes = reserved_bytes;
    machine->heap_limit = (uint32_t)heap_bytes;
    machine->scratch = g_string_new(NULL);
    machine->reason = g_string_new(NULL);
    return machine;
}

void machine_free(Machine *machine) {
    if (!machine)
        return;
    g_string_free(machine->scratch, true);
    g_string_free(machine->reason, true);
    munmap((char *)machine - UNUSED_BYTES, UNUSED_BYTES + machine->reserved_bytes);
}

void machine_load(Machine *machine, const Code *code) {
    Limits limits = machine->limits;
    size_t reserved_bytes = machine->reserved_bytes;
    uint32_t heap_limit = machine->heap_limit;
    GString *scratch = g_string_truncate(machine->scratch, 0);
    GString *reason = g_string_truncate(machine->reason, 0);
    *machine = (Machine){
        .program = code->program,
        .code = code,
        .runtime = code->runtime,
        .runtime_id = code->runtime_id,
        .limits = limits,
        .until_ns = -1,
        .interrupt_ns = -1,
        .reserved_bytes = reserved_bytes,
        .heap_limit = heap_limit,
        .scratch = scratch,
        .reason = reason,
        .state = {.result = NONE,
                  .outcome = OUTCOME_PENDING,
                  .heap_top = sizeof *machine,
                  .steps_left = (int64_t)MIN(limits.steps, INT64_MAX)},
    };
    machine_add_types(machine, machine_types);
    machine_add_types(machine, python_types);
    machine_add_types(machine, code->runtime->types);
}

void machine_add_types(Machine *machine, const Type *const *types) {
    for (; *types; types++)
        machine->types[(*types)->id] = *types;
}

static void tell_each(G_GNUC_UNUSED Observer *none, Machine *machine, const Event *event) {
    for (uint32_t i = 0; i < machine->observer_count; i++) {
        Observer *observer = machine->observers[i];
        if (observer->kinds & event_bit(event->kind))
            observer->notice(observer, machine, event);
    }
}

void machine_observe_by_kind(Machine *machine, Observer *observer, Notice *const *notices) {
    g_assert(machine->observer_count < MAX_OBSERVERS);
    machine->observers[machine->observer_count++] = observer;
    for (EventSet kinds = observer->kinds & (event_bit(EVENT_KIND_COUNT) - 1); kinds;
         kinds &= kinds - 1) {
        EventKind kind = (EventKind)__builtin_ctzll(kinds);
        machine->routes[kind] = machine->observed & event_bit(kind)
                                    ? (Route){tell_each, NULL}
                                    : (Route){notices ? notices[kind] : observer->notice, observer};
    }
    machine->observed |= observer->kinds;
}

void machine_observe(Machine *machine, Observer *observer) {
    machine_observe_by_kind(machine, observer, NULL);
}

void machine_restore(Machine *machine, const void *snapshot, size_t size) {
    g_assert(size <= machine->heap_limit - offsetof(Machine, state));
    memcpy((char *)machine + offsetof(Machine, state), snapshot, size);
    machine->task = NULL;
    machine->running = NULL;
    g_string_truncate(machine->reason, 0);
    machine->reason_site = 0;
    heap_plan_collection(machine, false);
}
