// Python's literals. Whatever a text holds, it stays text.
#pragma once

#include "program/program.h"

// The inside of a string between double quotes. `special` lists characters to escape besides.
void write_escaped(GString *out, Chars text, const char *special);
void write_string(GString *out, const char *text);
void write_bytes(GString *out, Chars code_points);
void write_float(GString *out, double number);
