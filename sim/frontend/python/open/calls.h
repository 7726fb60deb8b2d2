// The functions of a scan's script, each of which calls one of the user's with made-up arguments.
#pragma once

#include "frontend/python/open/recipes.h"

Draft *begin_driver_function(Env env, const char *parameter, BuildContext *outer);
const Node *end_driver_function(Env env, Draft *draft, Nodes body, const Node *result,
                                BuildContext outer);
bool is_decorated(const Syntax *function, const char *suffix);
// Gives the value, and tells whoever writes a test of this run. The name is "Pool.acquire()" with
// the file as its value, and then "timeout" or "timeout=" for each argument; or "nonlocal NAME".
const Node *reported(Env env, const char *name, const char *mark, const Node *value);
// It waits for the future that is so exposed.
const Node *make_wait_for_request(Env env, Exposures exposure);
bool is_iterated(const Syntax *function);
const Node *make_entry_call(Env env, const Syntax *function);
