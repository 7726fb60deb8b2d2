// Each script must log what ../objects/record.py saw the real interpreters print.
#include "tests/objects/running.h"

#define SCRIPT(name)                                                                               \
    Test(asyncio_scripts, name) {                                                                  \
        objects_check_script("sim/tests/asyncio/scripts/" #name);                                  \
    }

SCRIPT(board)
SCRIPT(contexts)
SCRIPT(exception_handler)
SCRIPT(generators)
SCRIPT(groups)
SCRIPT(loop_anywhere)
SCRIPT(mocks)
SCRIPT(polling)
SCRIPT(primitives)
SCRIPT(runner)
SCRIPT(several_loops)
SCRIPT(subclasses)
SCRIPT(tasks)
SCRIPT(thrown_contexts)
SCRIPT(unittests)
