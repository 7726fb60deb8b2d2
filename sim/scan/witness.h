// The witness of a scan's finding.
#pragma once

#include "scan/hunt.h"

// As JSON, for the caller to free.
char *witness_of_suspect(const Scenario *scenario, Probe *probe, const Suspect *suspect);
