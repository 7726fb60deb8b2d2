// Ties whoever resolves a future, or asks for its outcome, to whatever may have cancelled it.
//
// An exposure is a place where the module cancels a future or task, lets a caller's cancel do so
// by awaiting it bare or handing it out, or gets it in a done callback. Each is followed, in no
// order, through variables, attributes, containers and arguments. In
//
//     def send(self):      reply = Future(); self.outbox.put((data, reply)); return reply
//     def on_ready(self):  data, self.sent = self.outbox.get(); self.sent.set_result(None)
//
// the `return` reaches `outbox`, then `sent`, and so the `set_result`.
#pragma once

#include "frontend/python/lower.h"

// A bit for each exposure.
typedef uint64_t Exposures;

typedef struct FutureFlow FutureFlow;

FutureFlow *future_flow_new(Module *module);
void future_flow_free(FutureFlow *flow);

// Those that may have cancelled the future whose method this node names, as `reply.done` does.
Exposures exposures_of_receiver(FutureFlow *flow, const Scope *scope, const Syntax *method);

// The first exposure outside `known` that the function may trip over, or 0. `place` is where it is.
Exposures exposure_met_by(FutureFlow *flow, Scope *function, Exposures *known,
                          const Syntax **place);
