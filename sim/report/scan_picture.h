// What the page of a stored scan shows: each file, with its awaits and its findings.
#pragma once

#include "report/picture.h"

typedef struct PicturedAwait {
    uint32_t line;
    bool is_reached;
} PicturedAwait;

typedef struct PicturedFinding {
    int64_t run_id;
    Picture *picture;
    const char *name;
    const char *function;
    uint32_t line;
    uint32_t rank; // among all of the scan's, the worst first
    bool fails;
} PicturedFinding;

typedef struct PicturedFile {
    const char *path;
    const char *error; // why it was not scanned, or empty
    const char *text;  // NULL if it is not at hand, or there is nothing in it to show
    GArray *awaits;
    GArray *findings;
} PicturedFile;

typedef struct ScanPicture {
    GArray *files;
    GStringChunk *strings;
} ScanPicture;

// Its search_id, or 0. With `only_if_last`, nothing else may have been stored since.
int64_t store_latest_scan(Store *store, bool only_if_last);
ScanPicture *scan_picture_read(Store *store, int64_t search_id, Seq last, GError **error);
void scan_picture_free(ScanPicture *scan);

void html_write_scan(GString *out, const ScanPicture *scan);
