// The input is a module's tree, as import_dump.py prints it.
#include "frontend/python/import.h"
#include "tests/fuzz/fuzz.h"

static bool lower(const char *bytes, size_t length) {
    Diagnostic *diagnostic = NULL;
    Imported *imported = import_tree(bytes, length, &diagnostic);
    if (!imported) {
        fuzz_check_diagnostic(diagnostic);
        return false;
    }
    fuzz_loader.run(imported->text->str, imported->text->len);
    imported_free(imported);
    return true;
}

const FuzzTarget fuzz_lowering = {.run = lower, .byte_mutation_percent = 5};
