// Turns a suspect into a finding, by making its run again with the events written down.
#pragma once

#include "scan/file_scan.h"
#include "scan/hunt.h"

// Fills in all of the finding but its entry, with its text in `strings`. A `cancelled_at` that is
// there already is the wait that the driver makes in the place of the user's code.
void tell_suspect(const Scanner *scanner, const Scenario *scenario, Probe *probe,
                  const Suspect *suspect, GStringChunk *strings, ScanFinding *finding);
void scan_finding_clear(void *finding);
