// Where an undo lies, among the blocks around the await that the cancel has landed in.
#pragma once

#include "check/undo/counterfactual.h"

const Frame *undo_frame(const Machine *machine, const Undo *undo);
SiteId undo_site(const Machine *machine, const Undo *undo);
// Whether it is in the very block of this kind that the cancel has landed in.
bool is_in_interrupted(const Machine *machine, const Undo *undo, RegionKind kind);
// The handler that it is in, unless the task was in that already.
const Region *later_handler(const Machine *machine, const Undo *undo);
// The `try` around an instruction that this is a handler of, or NULL.
const Node *try_with(const Machine *machine, uint32_t pc, const Node *handler);
// Whoever wrote a handler for the cancel, and gave it something to do, has thought of it.
bool has_own_way_with_cancel(const Machine *machine, const Node *try);
bool handler_retries(const Machine *machine, const Region *handler);
// Whether the frame does nothing but clean up, as close() and __aexit__ do.
bool is_cleaning_up(const Machine *machine, const Frame *frame);

// Whether it is a call such as `self.link.close()`.
bool is_on_attribute(const Machine *machine, const Undo *undo);
// Whether what it acts on was there at the fork. A made-up object gets each attribute at its first
// use, which may be later.
bool was_there(const Machine *machine, const Undo *undo);
