// Whose an object is, as a cancel is about to unwind the running task.
#pragma once

#include "check/undo/act.h"

// Whether anything will hold the object once `frame`, and the calls inside it, have ended.
bool outlives_frame(Machine *machine, Value object, Frame *frame);

// The Effect, counted from 1, of the call whose result a local of the frame holds; or 0. `site` is
// set to the assignment, whatever was called, or to 0.
uint32_t origin_of(const Machine *machine, const Frame *frame, Value value, SiteId *site);

// What is done to the target of an unknown `with`, a scan leaves to that manager's exit.
bool is_managed(Machine *machine, const Frame *frame, Value object);
