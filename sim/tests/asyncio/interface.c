// The model against every public name and signature that the real interpreters have, which
// record_interface.py wrote down in interface.txt.
#include "runtime/runtime.h"
#include "tests/support/support.h"
#include "vm/core/call.h"
#include "vm/core/scheduler.h"
#include "vm/objects/classes/class.h"

typedef struct Row {
    RuntimeSet runtimes;
    const char *owner;
    const char *name;
    const char *signature; // NULL if Python cannot tell
} Row;

// Ends with an empty row.
static const Row *recorded_rows(void) {
    g_auto(GStrv) lines =
        g_strsplit(file_text(repository_path("sim/tests/asyncio/interface.txt")), "\n", -1);
    Row *rows = keep(g_new0(Row, g_strv_length(lines)));
    for (size_t i = 0; *lines[i]; i++) {
        g_auto(GStrv) words = g_strsplit(lines[i], " ", 4);
        rows[i] =
            (Row){(RuntimeSet)g_ascii_strtoull(words[0], NULL, 10), formatted("%s", words[1]),
                  formatted("%s", words[2]),
                  words[3] ? formatted("%.*s", (int)strlen(words[3]) - 2, words[3] + 1) : NULL};
    }
    return rows;
}

static const Type *type_named(RuntimeId id, const char *name) {
    const Runtime *runtime = id == RUNTIME_MICROPYTHON ? &micropython_runtime : &cpython_runtime;
    for (const Type *const *type = runtime->types; *type; type++)
        if (strcmp((*type)->name, name) == 0)
            return *type;
    return NULL;
}

static const Method *method_named(const Type *type, RuntimeId id, const char *name) {
    for (const Method *row = type->methods; row->name; row++)
        if (strcmp(row->name, name) == 0 && row->runtimes & runtime_bit(id))
            return row;
    return NULL;
}

// Whether every call that the real signature takes is bound in the same way.
static bool binds_alike(const char *modelled, const char *real) {
    Signature model = signature_parse(modelled);
    g_auto(GStrv) words = g_strsplit(real, " ", -1);
    bool by_keyword = false;
    int positional = 0;
    for (char **word = words; *word; word++) {
        by_keyword |= **word == ';' || strcmp(*word, "*") == 0;
        if (**word == ';' || **word == '*' || (model.takes_rest && !by_keyword))
            continue;
        int place = signature_find(&model, (Chars){*word, (uint32_t)strcspn(*word, "=")});
        if (by_keyword ? place < 0 : place != positional++)
            return false;
        if ((place < model.required) == g_str_has_suffix(*word, "="))
            return false;
    }
    return model.takes_rest ? strstr(real, "*") != NULL : model.positional == positional;
}

static void check_method(const Row *row, RuntimeId id) {
    const Type *type = type_named(id, row->owner);
    cr_assert(type, "%s has no %s", runtime_name(id), row->owner);
    const Method *method = method_named(type, id, row->name);
    cr_expect(method || lists_word(type->unmodelled, row->name), "%s lacks %s.%s", runtime_name(id),
              row->owner, row->name);
    if (method && method->signature && row->signature)
        cr_expect(binds_alike(method->signature, row->signature),
                  "%s.%s takes (%s) on %s, not (%s)", row->owner, row->name, row->signature,
                  runtime_name(id), method->signature);
}

Test(asyncio_interface, every_class_has_the_real_methods) {
    for (const Row *row = recorded_rows(); row->name; row++)
        for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
            if (row->runtimes & runtime_bit(id) && strcmp(row->owner, "asyncio") != 0)
                check_method(row, id);
}

static RuntimeSet runtimes_with(const Row *rows, const char *owner, const char *name) {
    RuntimeSet runtimes = 0;
    for (const Row *row = rows; row->name; row++)
        if (strcmp(row->owner, owner) == 0 && (!name || strcmp(row->name, name) == 0))
            runtimes |= row->runtimes;
    return runtimes;
}

Test(asyncio_interface, no_class_has_a_method_too_early) {
    // Instances have these, and not their classes.
    const char *const assigned = "acquire release locked slow_callback_duration";
    const Row *rows = recorded_rows();
    for (const Type *const *type = cpython_runtime.types; *type; type++) {
        RuntimeSet with_class = runtimes_with(rows, (*type)->name, NULL) & ON_CPYTHON;
        for (const Method *row = (*type)->methods; with_class && row && row->name; row++)
            if (*row->name != '_' && !lists_word(assigned, row->name))
                cr_expect_eq(row->runtimes & with_class &
                                 ~runtimes_with(rows, (*type)->name, row->name),
                             0, "%s.%s", (*type)->name, row->name);
    }
}

Test(asyncio_interface, every_native_function_has_the_real_signature) {
    // From 3.11 these have no `loop=`, and 3.10 has one only to raise a TypeError for it.
    const char *const without_loop =
        "Lock Event Condition Semaphore BoundedSemaphore Queue LifoQueue PriorityQueue";
    size_t compared = 0;
    for (const Row *row = recorded_rows(); row->name; row++) {
        const char *dotted = formatted("%s.%s", row->owner, row->name);
        for (BuiltinId id = 0; id < BUILTIN_COUNT; id++) {
            const BuiltinInfo *info = &builtin_info[id];
            if (strcmp(info->name, dotted) != 0 || !row->signature)
                continue;
            compared++;
            cr_expect_eq(row->runtimes & ~info->runtimes, 0, "%s is on more runtimes", dotted);
            if (!strstr(row->signature, "loop=") || !lists_word(without_loop, row->name))
                cr_expect(binds_alike(info->signature, row->signature), "%s takes (%s), not (%s)",
                          dotted, row->signature, info->signature);
        }
    }
    cr_assert_gt(compared, 40);
}

Test(asyncio_interface, every_name_of_the_module_is_modelled_or_listed_here) {
    const char *const unknown =
        // Child watchers, the call graph, and what MicroPython's package imports for itself.
        "AbstractChildWatcher FastChildWatcher MultiLoopChildWatcher PidfdChildWatcher "
        "SafeChildWatcher ThreadedChildWatcher get_child_watcher set_child_watcher "
        "FrameCallGraphEntry FutureCallGraph capture_call_graph format_call_graph print_call_graph "
        "future_add_to_awaited_by future_discard_from_awaited_by "
        "IOQueue SingletonGenerator TaskQueue core cur_task event funcs lock select stream sys "
        "ticks "
        "ticks_add ticks_diff";
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        g_autoptr(GString) script =
            g_string_new("import asyncio\nfrom cancelsim import is_unknown\nasync def main():\n");
        for (const Row *row = recorded_rows(); row->name; row++)
            if (row->runtimes & runtime_bit(id) && strcmp(row->owner, "asyncio") == 0 &&
                !lists_word(unknown, row->name))
                g_string_append_printf(script, "    if is_unknown(asyncio.%s): print('lacks %s')\n",
                                       row->name, row->name);
        g_string_append(script, "    print('looked at all')\nasyncio.run(main())\n");
        Finished ran = CANCELSIM("run", "--no-db", "--runtime", runtime_name(id),
                                 scratch_file("names.py", script->str));
        assert_status(ran, 0);
        assert_contains(ran.out, "looked at all");
        assert_lacks(ran.out, "lacks ");
    }
}
