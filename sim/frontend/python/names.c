#include "frontend/python/names.h"

#include "frontend/python/models.h"

#include <glib.h>

typedef struct NameRow {
    const char *dotted;
    OutsideName name;
} NameRow;

typedef struct ModuleRow {
    const char *name;
    const char *same_as;
    RuntimeSet runtimes;
} ModuleRow;

static const NameRow names[] = {
#define NAME(dotted, treatment, detail, runtimes) {dotted, {TREAT_##treatment, detail, runtimes}},
#define MODULE(name, same_as, runtimes)
#include "frontend/python/names.def"
#undef MODULE
#undef NAME
};

static const ModuleRow modules[] = {
#define NAME(dotted, treatment, detail, runtimes)
#define MODULE(name, same_as, runtimes) {name, same_as, runtimes},
#include "frontend/python/names.def"
#undef MODULE
#undef NAME
};

static bool lies_in(const char *dotted, const char *module) {
    size_t length = strlen(module);
    return strncmp(dotted, module, length) == 0 && (dotted[length] == '.' || !dotted[length]);
}

// The machine's own builtins and exceptions, and then the table's rows, by name.
static GHashTable *index_new(void) {
    static OutsideName all[BUILTIN_COUNT + EXCEPTION_COUNT + G_N_ELEMENTS(names)];
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    OutsideName *next = all;
    for (const BuiltinInfo *info = builtin_info; info < builtin_info + BUILTIN_COUNT; info++) {
        *next = (OutsideName){TREAT_BUILTIN, info->name, info->runtimes};
        g_hash_table_insert(index, (char *)info->name, next++);
    }
    for (const ExceptionInfo *info = exception_info; info < exception_info + EXCEPTION_COUNT;
         info++) {
        *next = (OutsideName){TREAT_EXCEPTION, info->name, info->runtimes};
        g_hash_table_insert(index, (char *)info->python, next++);
    }
    for (const NameRow *row = names; row < names + G_N_ELEMENTS(names); row++) {
        *next = row->name;
        if (next->treatment == TREAT_SAME_AS) {
            *next = *(const OutsideName *)g_hash_table_lookup(index, row->name.detail);
            next->runtimes &= row->name.runtimes;
        }
        g_hash_table_insert(index, (char *)row->dotted, next++);
    }
    return index;
}

static OutsideName listed_name(const char *dotted) {
    static GHashTable *index;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        index = index_new();
        g_once_init_leave(&is_ready, 1);
    }
    const OutsideName *found = g_hash_table_lookup(index, dotted);
    g_autofree char *outer = found ? NULL : g_strdup(dotted);
    for (char *dot = NULL; !found && (dot = strrchr(outer, '.'));) {
        *dot = '\0';
        found = g_hash_table_lookup(index, outer);
    }
    if (found)
        return *found;
    if (g_str_has_prefix(dotted, "asyncio."))
        return (OutsideName){TREAT_REFUSED, "it is no part of the asyncio that is modelled",
                             ON_ALL};
    return (OutsideName){TREAT_UNKNOWN, "", ON_ALL};
}

OutsideName name_look_up_on(const char *dotted, RuntimeSet wanted) {
    OutsideName name = listed_name(dotted);
    bool is_native = name.treatment == TREAT_BUILTIN || name.treatment == TREAT_EXCEPTION;
    RuntimeSet runtimes = is_native ? name.runtimes : 0;
    for (const ModelName *row = model_names; row->dotted; row++) {
        if (!lies_in(dotted, row->dotted))
            continue;
        if (!runtimes || (row->runtimes & wanted))
            name = (OutsideName){TREAT_MODEL, row->model, 0};
        name.runtimes = runtimes |= row->runtimes;
    }
    return name;
}

OutsideName name_look_up(const char *dotted) {
    return name_look_up_on(dotted, ON_ALL);
}

bool name_is_modelled_module(const char *module) {
    g_autofree char *package = g_strndup(module, strcspn(module, "."));
    for (const ModelName *row = model_names; row->dotted; row++)
        if (lies_in(row->dotted, package))
            return true;
    return false;
}

static const ModuleRow *package_of(const char *module) {
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++)
        if (lies_in(module, modules[i].name))
            return &modules[i];
    return NULL;
}

const char *name_of_module(const char *module) {
    const ModuleRow *row = package_of(module);
    return row && *row->same_as && strcmp(module, row->name) == 0 ? row->same_as : module;
}

RuntimeSet name_module_runtimes(const char *module) {
    const ModuleRow *row = package_of(module);
    return row ? row->runtimes : ON_ALL;
}

bool name_is_listed_module(const char *module) {
    return package_of(module) != NULL;
}

bool name_is_reserved_module(const char *module) {
    return lies_in(module, "asyncio") || lies_in(module, "uasyncio") || lies_in(module, "time") ||
           lies_in(module, "sys") || lies_in(module, "cancelsim");
}
