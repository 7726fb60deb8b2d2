// Works out from the source what a value may be, and gives nodes that make each such thing.
#pragma once

#include "frontend/python/open/future_flow.h"

enum {
    MAX_RECIPES = 6
};

// The things that one value may be, in the order in which they are tried.
typedef struct Recipes {
    const char *label;     // of an unknown that stands for it
    const char *owner;     // the variable that holds the object whose attribute it is, or NULL
    const Scope *class;    // that object's, or NULL
    const char *attribute; // its name, or NULL
    bool is_filled_first;  // a container is tried with an item before it is tried empty
    uint32_t depth;        // of names that have been followed
    bool is_item;          // of a container
    bool may_be_none;
    bool may_be_anything;
    uint32_t count;
    const Node *nodes[MAX_RECIPES];
    const char *keys[MAX_RECIPES]; // equal for recipes that make the same
} Recipes;

// `env` is the scope that the syntax is written in. Each takes NULL.
void recipes_add_value(Env env, Recipes *recipes, const Syntax *value);
void recipes_add_annotation(Env env, Recipes *recipes, const Syntax *annotation);
void recipes_add_variable(Env env, Recipes *recipes, const Variable *variable);
void recipes_add(Recipes *recipes, const char *key, const Node *node);
// A choice among them.
const Node *recipes_choice(Env env, Recipes *recipes);

// A call of a function of stdlib/open_code.py.
const Node *call_maker(Env env, const char *name, Nodes arguments);
void reach_makers(Env env);

// Whether it is a call such as `create_task(work())` or `self.spawn(work())`, going by its name.
bool call_makes_task(const Syntax *node);
bool starts_tasks(const Syntax *function);
// Whether it calls something whose name begins so.
bool is_call_of(const Syntax *node, const char *prefix);
bool call_makes_future(const Syntax *node);
bool call_adds_item(const Syntax *node);
bool mentions_variable(const Syntax *within, const char *name);
// As a variable or as an attribute.
bool mentions_name(const Syntax *within, const char *name);
bool calls_function(const Syntax *caller, const Syntax *function);

// The name of `self` in a method, or in a function within one; else NULL.
const char *self_name(const Scope *scope);
// Whether the node is `self.NAME` there.
bool is_own_attribute(const Syntax *node, const char *self);

// attributes.c

// Gives a class the member that says how each of its attributes is made.
void add_attribute_makers(Env env, Nodes *members, Nodes *bases, void *context);

// relevance.c

// Whether a plain function only works out a value, and may well raise in doing so.
bool only_computes(const Scope *scope);
bool assigns_variable(const Syntax *function, const char *name);

// companions.c

typedef struct Companion {
    const Syntax *function;
    bool wakes; // it may end the wait of the call that it goes with
} Companion;

// The methods of its class that may trip over what a method leaves behind, itself among them.
uint32_t find_companions(const Scope *class, const Syntax *method, Companion *found, uint32_t room);
// Whether a function returns a future that it has made, for its caller to wait on.
bool hands_out_future(const Syntax *function);
// The method that gives back what this one takes, or NULL.
const Syntax *find_release(const Scope *scope, const Syntax *method);
// Whether a function stores an item in a container that it was given, or that is global.
bool fills_what_is_shared(const Syntax *function);
// The methods that come to await this one, if it cancels tasks: it may be running in theirs.
uint32_t find_hosts(const Scope *scope, const Syntax *method, const Syntax **found, uint32_t room);

// Whether a function sends on a link that it may also close, so that its callers use that again.
bool answers_for_link(const Syntax *function);
// Whether a method stores, sends or waits on anything that another call of it could meet.
bool leaves_anything(const Scope *class, const Syntax *method);
bool asks_if_done(const Syntax *function);
// Whether it resolves a future, and never asks whether one is done.
bool settles_without_asking(const Syntax *function);
// Whether it keeps its future in one place, where a second caller would replace it.
bool keeps_one_future(const Scope *class, const Syntax *method);

// uses.c

// Whether the module makes a task of the coroutine, and never awaits it.
bool is_only_spawned(const Module *module, const Syntax *coroutine);
// Whether it is private, and its module shields every call of it.
bool is_only_shielded(const Module *module, const Syntax *coroutine);
// Whether a call of this name in the module is given the function.
bool is_given_to(const Module *module, const Syntax *function, const char *prefix);
// Whether its module gives it to `call_soon` or the like, and never calls it.
bool is_only_scheduled(const Module *module, const Syntax *function);
// Whether its module gives it to `asyncio.run` or the like, or makes it a shell command.
bool is_main(const Module *module, const Syntax *coroutine);
// Whether it is an object's whole life, as `run` is, and so has no second caller.
bool runs_its_object(const Syntax *method);
bool imports_library(const Module *module, const char *name);

// done_callbacks.c
// Whether the parameter is given a task, which anyone may cancel, as against the future of a reply.
bool hears_of_task(const Module *module, const Syntax *function, const Syntax *parameter);

// refine.c

#define ANY_ASYNC_TIMEOUT "async_timeout.__init__._timeout_of_any_version"

// Another object's loop, future or task, or the `Event()` of a backend.
const Node *refine_unknown(Env env, const Syntax *node, const Node *value);
// The receiver of `set_result`, `done` and the like is the request that is waiting, if it may be.
const Node *refine_receiver(Env env, Exposures exposures, const Node *method);
bool names_loop(const char *name);
// Whether it is an attribute that is named as a future is.
bool is_future_name(const Syntax *node);
// Whether it reads another object's future, as `request.future` does.
bool is_future_field(const Syntax *node);
