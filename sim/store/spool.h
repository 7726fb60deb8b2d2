// Bytes that only grow, in constant memory: the newest are held, and the rest are in a nameless
// temporary file. All zero is an empty spool.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Spool {
    GString *tail;
    uint64_t spilled_bytes;
    gboolean has_file;
    int file;
    // The first failure. From then on bytes are lost, and read back as zeros.
    GError *error;
} Spool;

void spool_clear(Spool *spool);
uint64_t spool_size(const Spool *spool);
void spool_append(Spool *spool, const void *bytes, size_t size);
// These two are for bytes that were appended.
void spool_read(Spool *spool, uint64_t offset, void *bytes, size_t size);
void spool_overwrite(Spool *spool, uint64_t offset, const void *bytes, size_t size);

// Goes through a spool from its start. Set `spool`, and leave the rest zero.
typedef struct SpoolReader {
    Spool *spool;
    uint64_t offset;
    GString *window; // spilled bytes, read ahead
    uint64_t window_offset;
} SpoolReader;

// The next bytes, unaligned, until the next call. NULL if there are fewer, or the spool has failed.
const char *spool_next(SpoolReader *reader, size_t size);
// Copies them. False where spool_next gives NULL.
gboolean spool_copy_next(SpoolReader *reader, void *bytes, size_t size);
void spool_reader_clear(SpoolReader *reader);
