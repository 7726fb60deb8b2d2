// Each thread that parses takes an idle Python, or starts one. They end when this process does.
#include "frontend/python/parser.h"

#include "base/embedded.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

EMBEDDED(frontend_python_parse_py);

enum {
    MAGIC = 0x43530001,
    OLDEST_MINOR_VERSION = 9,
    NEWEST_MINOR_VERSION = 30,
    MAX_COMPLAINT_BYTES = 4096,
};

typedef struct Parser {
    int socket; // its standard streams
    GPid process;
} Parser;

static GMutex lock;
static GSList *idle;        // of Parser
static const char *program; // the first that was found to work

static bool transfer(int socket, void *bytes, size_t length, bool sends) {
    for (char *at = bytes, *end = at + length; at < end;) {
        size_t rest = (size_t)(end - at);
        ssize_t count = sends ? send(socket, at, rest, MSG_NOSIGNAL) : recv(socket, at, rest, 0);
        if (count <= 0 && (count == 0 || errno != EINTR))
            return false;
        at += MAX(count, 0);
    }
    return true;
}

// Ends a Python that has not answered as it should, and returns its last line.
static char *last_words(Parser *parser, const char *start, size_t length) {
    char text[MAX_COMPLAINT_BYTES + 1] = "";
    memcpy(text, start, length);
    shutdown(parser->socket, SHUT_WR);
    transfer(parser->socket, text + length, MAX_COMPLAINT_BYTES - length, false);
    close(parser->socket);
    waitpid(parser->process, NULL, 0);
    g_free(parser);
    const char *last = strrchr(g_strchomp(text), '\n');
    return g_strdup(last ? last + 1 : text);
}

// On failure the parser is gone.
static Reply *receive(Parser *parser, char **complaint) {
    Reply head = {0};
    if (!transfer(parser->socket, &head, sizeof head, false) || head.magic != MAGIC) {
        *complaint = last_words(parser, (const char *)&head, sizeof head);
        return NULL;
    }
    size_t size = (size_t)head.word_count * sizeof(uint32_t) + head.byte_count;
    Reply *reply = memcpy(g_malloc(sizeof head + size), &head, sizeof head);
    if (transfer(parser->socket, reply->words, size, false))
        return reply;
    g_free(reply);
    *complaint = last_words(parser, "", 0);
    return NULL;
}

// Ctrl-C is for us to act on.
static void leave_process_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
}

static Parser *start(const char *python, char **complaint) {
    // Isolated and without site, so that nothing beside a file or in the environment is imported.
    const char *arguments[] = {
        python, "-I", "-S", "-Wignore", "-c", embedded_frontend_python_parse_py, NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        *complaint = g_strdup(g_strerror(errno));
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    GPid process = 0;
    bool began = g_spawn_async_with_fds(
        NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
        leave_process_group, NULL, &process, ends[1], ends[1], ends[1], &error);
    close(ends[1]);
    if (!began) {
        close(ends[0]);
        *complaint = g_strdup(error->message);
        return NULL;
    }
    Parser *parser = g_memdup2(&(Parser){ends[0], process}, sizeof *parser);
    g_autofree Reply *greeting = receive(parser, complaint);
    return greeting ? parser : NULL;
}

// A checkout's .venv may link to a Python elsewhere, but no program within it is ever run.
static char *linked_from_venv(const char *name) {
    g_autofree char *link = g_build_filename(".venv", "bin", name, NULL);
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *real = realpath(link, NULL);
    bool is_python = real && g_str_has_prefix(strrchr(real, '/'), "/python3");
    return is_python && here && !g_str_has_prefix(real, here) ? g_steal_pointer(&real) : NULL;
}

static char *installed_for_verify(int minor) {
    g_autofree char *path = g_strdup_printf("%s/cancelsim/interpreters/cpython-3.%d/bin/python3",
                                            g_get_user_cache_dir(), minor);
    return g_find_program_in_path(path);
}

// The newest first. An environment that has been activated is on the PATH.
static GPtrArray *candidates(void) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    const char *named = g_getenv("CANCELSIM_PYTHON");
    for (int minor = NEWEST_MINOR_VERSION; !named && minor >= OLDEST_MINOR_VERSION; minor--) {
        g_autofree char *name = g_strdup_printf("python3.%d", minor);
        char *path = linked_from_venv(name);
        if (path || (path = installed_for_verify(minor)) || (path = g_find_program_in_path(name)))
            g_ptr_array_add(paths, path);
    }
    g_ptr_array_add(paths, g_strdup(named ? named : "python3"));
    return paths;
}

// A version manager leaves shims on the PATH that do not work, so each is tried in turn.
static Parser *start_newest(char **complaint) {
    g_autoptr(GPtrArray) paths = candidates();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *why = NULL;
        Parser *parser = start(paths->pdata[i], &why);
        if (parser) {
            program = g_intern_string(paths->pdata[i]);
            return parser;
        }
        if (i + 1 == paths->len)
            *complaint = g_strdup_printf(
                "reading Python needs python3, version 3.9 or later, and %s will not do%s%s; "
                "install it, or set CANCELSIM_PYTHON to its path",
                (const char *)paths->pdata[i], *why ? ": " : "", why);
    }
    return NULL;
}

static Parser *take(char **complaint) {
    g_mutex_lock(&lock);
    Parser *parser = idle ? idle->data : program ? NULL : start_newest(complaint);
    idle = g_slist_delete_link(idle, idle);
    const char *python = program;
    g_mutex_unlock(&lock);
    return parser || !python ? parser : start(python, complaint);
}

static void give_back(Parser *parser) {
    g_mutex_lock(&lock);
    idle = g_slist_prepend(idle, parser);
    g_mutex_unlock(&lock);
}

const char *python_program(void) {
    g_autofree char *complaint = NULL;
    Parser *parser = take(&complaint);
    if (parser)
        give_back(parser);
    return parser ? program : NULL;
}

Reply *parser_ask(bool is_directives, Chars source, char **complaint) {
    Parser *parser = take(complaint);
    if (!parser)
        return NULL;
    uint32_t head[] = {is_directives, source.length};
    if (transfer(parser->socket, head, sizeof head, true))
        transfer(parser->socket, (char *)source.bytes, source.length, true);
    g_autofree char *why = NULL;
    Reply *reply = receive(parser, &why);
    if (reply)
        give_back(parser);
    else
        *complaint = g_strdup_printf("Python stopped while parsing it%s%s", *why ? ": " : "", why);
    return reply;
}
