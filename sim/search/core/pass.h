// One pass of a search, under one plan.
#pragma once

#include "search/core/walker.h"

// The result has its witnesses, but no verdict yet. It leaves the plan fit for another pass.
SearchResult *pass_run(Plan *plan);
