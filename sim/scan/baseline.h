// The findings that a project knows of and has put off. They are told by file, hazard, function and
// the text of the line, and by no line number, so the code around them may move.
#pragma once

#include "scan/scan.h"

typedef struct Baseline Baseline;

// An empty one, for the file at `path`.
Baseline *baseline_new(const char *path);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

bool baseline_read(Baseline *baseline, CancelsimError **error);

// Sets `is_known`, which has an item for each finding. An entry answers for one finding only.
// Returns how many entries about the scanned files had none.
uint32_t baseline_match(Baseline *baseline, const ScanResult *result, bool *is_known);

// The text of its file, with the scan's findings in place of what it had for the scanned files.
char *baseline_updated(Baseline *baseline, const ScanResult *result);

// The same for one finding from scan to scan, as long as a baseline would match it exactly.
char *scan_finding_fingerprint(const ScanFinding *found);
