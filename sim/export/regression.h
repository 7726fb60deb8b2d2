// A witness as a unittest file on the user's real source, which fails until the bug is fixed.
#pragma once

#include "export/counterexample.h"

// False and an error if no test can show this failure.
bool export_test(const Scenario *witness, const Counterexample *counterexample, GString *out,
                 CancelsimError **error);
