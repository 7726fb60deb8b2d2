// What a function has acquired and means to return with. A cancel at a later await takes
// the return away, and with it whoever was to give the thing back.
#pragma once

#include "check/hazard_ledger.h"

void note_holdings(Machine *machine, const Event *delivery);
