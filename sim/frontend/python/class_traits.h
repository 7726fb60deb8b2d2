// What can be told of a class before the run, from its statement and those of its bases. `env` is
// the scope around the statement.
#pragma once

#include "frontend/python/meaning.h"

// Whether a base class or a decorator has no bearing on the run.
bool is_type_only(Env env, const Syntax *node);
// `Pool` of `Pool[int]`.
const Syntax *without_type_arguments(const Syntax *base);
bool is_decorated_with(Env env, const Syntax *statement, const char *dotted);

typedef bool ClassTest(Env env, const Syntax *statement);
// Whether it holds of the class, or of a base that is the user's.
bool class_or_base(Env env, const Syntax *statement, ClassTest *test);

bool class_is_enum(Env env, const Syntax *statement);
// Whether the scheduler may call its methods, as it does a Queue's `_put`.
bool class_extends_asyncio(Env env, const Syntax *statement);
// Whether its annotations are read: by a decorator, or as a named tuple's fields.
bool class_needs_annotations(Env env, const Syntax *statement);
// Whether making it calls a metaclass or an __init_subclass__ of the user's.
bool class_is_watched(Env env, const Syntax *statement);
// Whether `Class[key]` runs code, where it is otherwise only a hint to a type checker.
bool class_takes_keys(Env env, const Syntax *statement);
// Whether the node is `vars(cls)`, `type(self).__dict__` or the like.
bool lists_members_of_class(Env env, const Syntax *node);
