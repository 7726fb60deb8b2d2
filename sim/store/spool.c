#include "store/spool.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum {
    HELD_BYTES = 4 << 20,
    // Recent bytes are those most often read again or overwritten, so some stay when it spills.
    KEPT_BYTES = 1 << 20,
    WINDOW_BYTES = 256 << 10,
};

uint64_t spool_size(const Spool *spool) {
    return spool->spilled_bytes + (spool->tail ? spool->tail->len : 0);
}

static void fail(Spool *spool, int code) {
    g_set_error(&spool->error, G_FILE_ERROR, (int)g_file_error_from_errno(code),
                "cannot keep the trace in a temporary file in %s: %s", g_get_tmp_dir(),
                g_strerror(code));
}

static void open_file(Spool *spool) {
    g_autofree char *path = NULL;
    spool->file = g_file_open_tmp("cancelsim-XXXXXX", &path, &spool->error);
    spool->has_file = spool->file >= 0;
    if (spool->has_file)
        g_unlink(path);
}

static void write_file(Spool *spool, uint64_t offset, const char *bytes, size_t size) {
    for (size_t done = 0; done < size && !spool->error;) {
        ssize_t written = pwrite(spool->file, bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            fail(spool, errno);
        else
            done += (size_t)written;
    }
}

static void read_file(Spool *spool, uint64_t offset, char *bytes, size_t size) {
    for (size_t done = 0; done < size && !spool->error;) {
        ssize_t got = pread(spool->file, bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            fail(spool, got < 0 ? errno : EIO);
        else
            done += (size_t)got;
    }
    if (spool->error)
        memset(bytes, 0, size);
}

static void spill(Spool *spool) {
    if (!spool->has_file && !spool->error)
        open_file(spool);
    size_t size = spool->tail->len - KEPT_BYTES;
    write_file(spool, spool->spilled_bytes, spool->tail->str, size);
    g_string_erase(spool->tail, 0, (gssize)size);
    spool->spilled_bytes += size;
}

void spool_clear(Spool *spool) {
    if (spool->tail)
        g_string_free(spool->tail, TRUE);
    if (spool->has_file)
        close(spool->file);
    g_clear_error(&spool->error);
    *spool = (Spool){0};
}

void spool_append(Spool *spool, const void *bytes, size_t size) {
    if (size == 0)
        return;
    if (!spool->tail)
        spool->tail = g_string_new(NULL);
    if (spool->tail->len + size >= HELD_BYTES && spool->tail->len > KEPT_BYTES)
        spill(spool);
    g_string_append_len(spool->tail, bytes, (gssize)size);
}

// How many of these bytes are in the file. The rest are in the tail.
static size_t spilled_part(const Spool *spool, uint64_t offset, size_t size) {
    return offset < spool->spilled_bytes ? (size_t)MIN(size, spool->spilled_bytes - offset) : 0;
}

static char *held_at(const Spool *spool, uint64_t offset) {
    return spool->tail->str + (offset - spool->spilled_bytes);
}

void spool_read(Spool *spool, uint64_t offset, void *bytes, size_t size) {
    size_t part = spilled_part(spool, offset, size);
    read_file(spool, offset, bytes, part);
    if (part < size)
        memcpy((char *)bytes + part, held_at(spool, offset + part), size - part);
}

void spool_overwrite(Spool *spool, uint64_t offset, const void *bytes, size_t size) {
    size_t part = spilled_part(spool, offset, size);
    write_file(spool, offset, bytes, part);
    if (part < size)
        memcpy(held_at(spool, offset + part), (const char *)bytes + part, size - part);
}

static const char *through_window(SpoolReader *reader, uint64_t offset, size_t size) {
    if (!reader->window)
        reader->window = g_string_new(NULL);
    if (offset + size > reader->window_offset + reader->window->len) {
        uint64_t left = spool_size(reader->spool) - offset;
        g_string_set_size(reader->window, (size_t)MIN(left, MAX(size, (size_t)WINDOW_BYTES)));
        spool_read(reader->spool, offset, reader->window->str, reader->window->len);
        reader->window_offset = offset;
    }
    return reader->window->str + (offset - reader->window_offset);
}

const char *spool_next(SpoolReader *reader, size_t size) {
    Spool *spool = reader->spool;
    uint64_t offset = reader->offset;
    if (size == 0)
        return "";
    if (offset + size > spool_size(spool))
        return NULL;
    reader->offset += size;
    const char *bytes = offset < spool->spilled_bytes ? through_window(reader, offset, size)
                                                      : held_at(spool, offset);
    return spool->error ? NULL : bytes;
}

gboolean spool_copy_next(SpoolReader *reader, void *bytes, size_t size) {
    const char *next = spool_next(reader, size);
    if (next)
        memcpy(bytes, next, size);
    return next != NULL;
}

void spool_reader_clear(SpoolReader *reader) {
    if (reader->window)
        g_string_free(reader->window, TRUE);
    *reader = (SpoolReader){0};
}
