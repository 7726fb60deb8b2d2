// A search whose "holds" is to be a proof: it also asks whether the runs got to the user's code.
#pragma once

#include "search/core/search.h"
#include "search/reach/reach.h"

// As search_run, and it sets the result's `reached` and `bounds`. Where no run fails, but no cancel
// could be tried or a bound keeps code out of reach, it raises that bound or is undecided.
SearchResult *search_for_proof(const Scenario *scenario, const SearchOptions *options);
// The same for one of the user's tests, which is there for its assertions and need never wait.
SearchResult *search_test_for_proof(const Scenario *scenario, const SearchOptions *options);
