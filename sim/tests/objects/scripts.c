// Each script must log what record.py saw the real interpreters print, also when the heap is
// collected at every chance, which finds any field that a layout leaves out.
#include "tests/objects/running.h"

#define SCRIPT(name)                                                                               \
    Test(objects_scripts, name) {                                                                  \
        objects_check_script("sim/tests/objects/scripts/" #name);                                  \
    }

SCRIPT(arithmetic)
SCRIPT(async_generators)
SCRIPT(classes)
SCRIPT(containers)
SCRIPT(context_managers)
SCRIPT(data_model)
SCRIPT(descriptors)
SCRIPT(exception_groups)
SCRIPT(generators)
SCRIPT(subclasses)
SCRIPT(text)
SCRIPT(views)
