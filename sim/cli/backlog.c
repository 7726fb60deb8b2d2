#include "cli/backlog.h"

#include "cli/command.h"
#include "store/spool.h"

#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum {
    // A query may have no end, and must not fill the disk.
    MAX_BACKLOG_BYTES = 1 << 30
};

static Spool backlog;
static uint64_t written;

static bool reader_is_ready(void) {
    return poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0) != 0;
}

// A pipe that is ready takes PIPE_BUF bytes without waiting.
static void write_out(bool waits) {
    g_autoptr(GString) piece = g_string_new(NULL);
    while (written < spool_size(&backlog) && (waits || reader_is_ready())) {
        g_string_set_size(piece, MIN(spool_size(&backlog) - written, PIPE_BUF));
        spool_read(&backlog, written, piece->str, piece->len);
        if (backlog.error)
            return;
        written += piece->len;
        cli_print(piece);
        fflush(stdout);
    }
    if (written == spool_size(&backlog)) {
        spool_clear(&backlog);
        written = 0;
    }
}

void backlog_print(GString *text) {
    spool_append(&backlog, text->str, text->len);
    g_string_truncate(text, 0);
    write_out(spool_size(&backlog) > MAX_BACKLOG_BYTES);
}

bool backlog_finish(void) {
    write_out(true);
    GError *error = g_steal_pointer(&backlog.error);
    spool_clear(&backlog);
    if (error)
        cli_fail_glib(error);
    return !error;
}
