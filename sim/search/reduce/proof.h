// An attempt to prove that a program holds by covering its relaxed runs.
#pragma once

#include "search/core/pass.h"

typedef struct Proof Proof;

typedef enum ProofStatus {
    PROOF_OPEN,
    PROOF_COMPLETE,
    PROOF_REFUTED,   // a scout has a counterexample
    PROOF_ABANDONED, // a relaxed run failed or gave up, or a budget ran out
} ProofStatus;

// How it is likely to do beside the exact search.
typedef enum ProofProspect {
    PROSPECT_HOPELESS, // the timing is fixed, so relaxed runs are far the more
    PROSPECT_POOR,     // there is no crowd
    PROSPECT_FAIR,
    PROSPECT_GOOD, // like tasks that nothing tells apart, with durations that vary
} ProofProspect;

// Whether relaxed runs take in all that the plan's do.
bool proof_is_possible(const Plan *plan);

// It moves the pass's own walker, to find the families in the plain run.
Proof *proof_new(Pass *exact);
void proof_free(Proof *proof);

ProofProspect proof_prospect(const Proof *proof);
// Works on until it has taken so many branches in all.
ProofStatus proof_advance(Proof *proof, uint64_t branches);
// Once a relaxed run has failed: goes through exact runs, but leaves out each state that is like
// another in all but its times and the crowd's order. That proves nothing, but it soon comes to a
// failure that needs many tasks in the right places. From then on the result is the scout's.
// Each scout tries more than the last. False if there is no crowd, or none is left to send.
bool proof_begin_scouting(Proof *proof, const Plan *exact);
// What the latest attempt has covered, and every warning that a real run could give.
SearchResult *proof_result(const Proof *proof);
