// The scan of one file.
#pragma once

#include "frontend/python/project.h"
#include "scan/scan.h"

// What one thread scans with.
typedef struct Scanner {
    Project *project;
    const ScanOptions *options;
    GHashTable *scanned; // the index of each file, counted from 1, by its path
    CancelsimSimulator *simulator;
    Machine *machine; // the simulator's
} Scanner;

// What the runs of one file's coroutines came to, in that file and in others that are scanned.
typedef struct FileOutcome {
    GArray *findings; // of ScanFinding
    GArray *reached;  // of CancelsimPlace: awaits
    GStringChunk *strings;
    uint64_t run_count;
    CancelsimError *error; // why it could not be scanned, or NULL
} FileOutcome;

static inline bool syntax_is_await(const Syntax *node) {
    return node->kind == AST_Await ||
           ((node->kind == AST_With || node->kind == AST_For) && node->is_async);
}

void scan_file(Scanner *scanner, const ScanFile *file, FileOutcome *outcome);

// The path by which the scan knows a file that a program names, or NULL if it is not scanned.
const char *scanned_path(const Scanner *scanner, const char *path);
