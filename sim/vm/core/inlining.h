// A callback passes through a score of small functions, and the calls would cost more than the
// work. The engine is optimised as a whole when it is linked, and these say where its seams go.
#pragma once

// Takes in everything that it calls, and they call, except what is marked below.
#define HOT __attribute__((flatten))
// Common, but too large to copy into each caller.
#define APART __attribute__((flatten, noinline))
// Off the usual path.
#define RARE __attribute__((cold, noinline))
