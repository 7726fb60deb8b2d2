// Preloaded into a stock MicroPython, whose C tasks read the system's clock: here it moves only
// inside poll. The shim also ends a process that computes for CANCELSIM_SPIN_MS without polling.
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static int64_t now_ms;
static volatile sig_atomic_t has_polled = 1;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *reading) {
    (void)clock;
    *reading = (struct timespec){.tv_sec = now_ms / 1000, .tv_nsec = now_ms % 1000 * 1000000};
    return 0;
}

int poll(struct pollfd *descriptors, nfds_t count, int timeout_ms) {
    int ready = ppoll(descriptors, count, &(struct timespec){0}, NULL);
    if (!ready && timeout_ms > 0)
        now_ms += timeout_ms;
    has_polled = 1;
    return ready;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void check_progress(int number) {
    if (!has_polled) {
        signal(number, SIG_DFL);
        raise(number);
    }
    has_polled = 0;
}

__attribute__((constructor)) static void watch_for_spins(void) {
    const char *setting = getenv("CANCELSIM_SPIN_MS");
    long period_ms = setting ? strtol(setting, NULL, 10) : 0;
    struct timeval period = {.tv_sec = period_ms / 1000, .tv_usec = period_ms % 1000 * 1000};
    signal(SIGVTALRM, check_progress);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}
