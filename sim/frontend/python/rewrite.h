// Changes to a prepared tree, which put some Python in terms of other Python before it is analysed.
#pragma once

#include "frontend/python/syntax.h"

// CPython's compiler turns `__name` in a class into `_Class__name`. MicroPython leaves it alone.
typedef enum PrivateNames {
    PRIVATE_NAMES_MANGLED,
    PRIVATE_NAMES_KEPT,
    PRIVATE_NAMES_BY_RUNTIME, // each class that has any is written twice, under a test
} PrivateNames;

// Returns whether the tree has any.
bool rewrite_private_names(Syntax *tree, PrivateNames treatment);
// `with asyncio.Runner() as runner: runner.run(x)` becomes a call that means asyncio.run(x).
void rewrite_runners(Syntax *tree);
