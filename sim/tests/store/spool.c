#include "store/spool.h"
#include "tests/support/support.h"

enum {
    MODEL_BYTES = 20 << 20
};

static guint pick(GRand *random, guint below) {
    return (guint)g_rand_int_range(random, 0, (gint32)below);
}

static void assert_reads_back(Spool *spool, const GString *model, GRand *random) {
    SpoolReader reader = {.spool = spool};
    for (size_t offset = 0, size = 0; offset < model->len; offset += size) {
        size = pick(random, pick(random, 20) ? 3000 : 600000);
        size = MIN(size, model->len - offset);
        const char *bytes = spool_next(&reader, size);
        cr_assert(bytes && memcmp(bytes, model->str + offset, size) == 0, "at %zu", offset);
    }
    cr_assert_null(spool_next(&reader, 1));
    spool_reader_clear(&reader);
}

Test(store_spool, acts_as_one_array_in_bounded_memory) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) model = g_string_new(NULL);
    Spool spool = {0};
    while (model->len < MODEL_BYTES) {
        size_t size = 1 + pick(random, 40000);
        g_autofree char *piece = g_strnfill(size, (char)(1 + pick(random, 100)));
        spool_append(&spool, piece, size);
        g_string_append_len(model, piece, (gssize)size);
        cr_assert_leq(spool.tail->len, 4 << 20);

        // Half of the time, astride the point where the file ends and the tail begins.
        size_t offset = pick(random, 2) ? pick(random, (guint)model->len)
                                        : spool.spilled_bytes - MIN(spool.spilled_bytes, size / 2);
        size = MIN(size, model->len - offset);
        g_autofree char *before = g_malloc(size);
        spool_read(&spool, offset, before, size);
        cr_assert(memcmp(before, model->str + offset, size) == 0);
        spool_overwrite(&spool, offset, piece, size);
        memcpy(model->str + offset, piece, size);
    }
    assert_reads_back(&spool, model, random);
    spool_clear(&spool);
}
