// The parts of cancelsim scan. Each prints its error and returns false if something cannot be kept.
#pragma once

#include "cli/command.h"
#include "report/scan.h"

// scan_keep.c

// Stores the scan as one search with a run for each listed finding, whose run_id it sets.
bool scan_store(const Invocation *invocation, Store *store, ScanReport *report);
// Sets each listed finding's witness_path.
bool scan_write_witnesses(const char *folder, ScanReport *report);

// scan_print.c

// In the format that was asked for, and as JUnit XML.
bool scan_print(const Invocation *invocation, const ScanReport *report, bool lists_unreached);
