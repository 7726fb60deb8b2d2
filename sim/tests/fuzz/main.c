// libFuzzer's entry points. The linker makes fuzz_target one of those in fuzz.h.
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum {
    MUTATION_TRIES = 10
};

extern const FuzzTarget fuzz_target;

size_t LLVMFuzzerMutate(char *bytes, size_t length, size_t room);
int LLVMFuzzerTestOneInput(const char *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(char *bytes, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *bytes, size_t length, const char *donor,
                                 size_t donor_length, char *out, size_t room, unsigned seed);

// Returns the length of the mutant put in `out`, or 0.
static size_t mutate_structure(Chars text, Chars donor, char *out, size_t room, unsigned seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int tries = 0; tries < MUTATION_TRIES; tries++) {
        g_autofree char *mutant =
            (fuzz_target.is_python ? fuzz_mutate_python : fuzz_mutate_json)(random, text, donor);
        if (!mutant)
            break;
        size_t length = strlen(mutant);
        if (length < room && (!fuzz_target.admits || fuzz_target.admits(mutant, length)))
            return g_strlcpy(out, mutant, room);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(char *bytes, size_t length, size_t room, unsigned seed) {
    Chars text = {bytes, (uint32_t)length};
    size_t mutated = 0;
    if ((int)(seed % 100) >= fuzz_target.byte_mutation_percent)
        mutated = mutate_structure(text, text, bytes, room, seed);
    return mutated ? mutated : LLVMFuzzerMutate(bytes, length, room);
}

size_t LLVMFuzzerCustomCrossOver(const char *bytes, size_t length, const char *donor,
                                 size_t donor_length, char *out, size_t room, unsigned seed) {
    return mutate_structure((Chars){bytes, (uint32_t)length},
                            (Chars){donor, (uint32_t)donor_length}, out, room, seed);
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t length) {
    fuzz_target.run(bytes, length);
    return 0;
}
