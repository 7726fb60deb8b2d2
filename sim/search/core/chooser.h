// Answers a machine's questions with a walker's decisions.
#pragma once

#include "vm/core/chooser.h"

// To be the first member of a Walker.
extern const Chooser search_chooser;
