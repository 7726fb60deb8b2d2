// A chooser whose instants are plain nanoseconds, and which makes every choice as a plain run does.
// One that follows a single run begins as a copy of it.
#pragma once

#include "vm/core/chooser.h"

extern const Chooser numeric_chooser;
