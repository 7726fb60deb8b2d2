#pragma once

#include "tests/support/support.h"

// Scans one file. Gives each failure as "name:line", in order, and then the awaits that were
// reached.
const char *scan_summary(const char *source);

#define assert_scan(source, wanted) cr_assert_str_eq(scan_summary(source), wanted)
