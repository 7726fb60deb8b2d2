// Which findings are told, and in what order.
#pragma once

#include "scan/scan.h"

// Sorts ScanFindings, the most certain and harmful first, and drops those that tell a bug again.
void findings_rank(GArray *findings);
