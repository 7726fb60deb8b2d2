#include "frontend/python/names.h"

#include "frontend/python/models.h"

#include <string.h>

enum {
    MAX_NAME_BYTES = 255
};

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
#define NAME(dotted, treatment, detail, runtimes)                                                  \
    {dotted, {TREAT_##treatment, detail, runtimes, 0}},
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

typedef struct RecordedRow {
    bool is_error;
    const char *name;
    RuntimeSet runtimes;
    const char *words;
} RecordedRow;

static const RecordedRow recorded[] = {
#define NAMES(module, runtimes, names) {false, module, runtimes, names},
#define ERROR(name, runtimes, lineage) {true, name, runtimes, lineage},
#include "frontend/python/interpreters.def"
#undef ERROR
#undef NAMES
};

// All that the tables say of one dotted name.
typedef struct Listing {
    OutsideName on[RUNTIME_COUNT];
    bool is_treated; // `on` is filled
    RuntimeSet real; // the real interpreters that have it as a name of a module, or 0
    RuntimeSet importers;
    const char *same_as; // of a module
    bool is_error;       // `on` has its recorded lineage
    bool is_modelled;    // of a package
    bool is_recorded;    // of a module: `real` is known for each public name in it
} Listing;

static Listing *listing_made(GHashTable *index, const char *dotted) {
    Listing *listing = g_hash_table_lookup(index, dotted);
    if (!listing)
        g_hash_table_insert(index, g_strdup(dotted), listing = g_new0(Listing, 1));
    return listing;
}

static void treat(GHashTable *index, const char *dotted, OutsideName name) {
    Listing *listing = listing_made(index, dotted);
    listing->is_treated = true;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        listing->on[id] = name;
}

// A model takes the place of a builtin on its own runtimes alone.
static void add_model(GHashTable *index, const ModelName *row) {
    OutsideName model = {TREAT_MODEL, row->model, 0, 0};
    Listing *listing = listing_made(index, row->dotted);
    Treatment before = listing->on[0].treatment;
    if (before != TREAT_BUILTIN && before != TREAT_EXCEPTION && !listing->is_modelled)
        treat(index, row->dotted, model);
    RuntimeSet runtimes = listing->on[0].runtimes | row->runtimes;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        listing->on[id] = row->runtimes & runtime_bit(id) ? model : listing->on[id];
        listing->on[id].runtimes = runtimes;
    }
    listing->is_modelled = true;
    g_autofree char *package = g_strndup(row->dotted, strcspn(row->dotted, "."));
    listing_made(index, package)->is_modelled = true;
}

static void add_recorded(GHashTable *index, const char *module, RuntimeSet runtimes,
                         const char *words) {
    bool is_prefixed = *module && strcmp(module, "builtins") != 0;
    listing_made(index, module)->is_recorded = is_prefixed;
    for (const char *end = NULL; (end = strchr(words, ' ')); words = end + 1) {
        char dotted[MAX_NAME_BYTES + 1];
        char *last = is_prefixed ? g_stpcpy(g_stpcpy(dotted, module), ".") : dotted;
        g_strlcpy(last, words, (size_t)(end - words) + 1);
        Listing *listing = listing_made(index, dotted);
        *(*module ? &listing->real : &listing->importers) = runtimes;
    }
}

// It may be another name for a class that is modelled. On MicroPython it stays unknown.
static void add_error(GHashTable *index, const RecordedRow *row) {
    Listing *listing = listing_made(index, row->name);
    if (listing->is_treated && !listing->is_error)
        return;
    if (!listing->is_treated)
        treat(index, row->name, (OutsideName){TREAT_UNKNOWN, "", ON_ALL, 0});
    listing->is_error = true;
    g_autofree char *first_name = g_strndup(row->words, strcspn(row->words, " "));
    const Listing *first = listing_made(index, first_name);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (row->runtimes & runtime_bit(id))
            listing->on[id] = first->is_treated && !first->is_error
                                  ? first->on[id]
                                  : (OutsideName){TREAT_ERROR, row->words, ON_ALL, 0};
}

static void *index_new(G_GNUC_UNUSED void *unused) {
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (const RecordedRow *row = recorded; row < recorded + G_N_ELEMENTS(recorded); row++)
        if (!row->is_error)
            add_recorded(index, row->name, row->runtimes, row->words);
    for (BuiltinId id = 0; id < BUILTIN_COUNT; id++)
        treat(index, builtin_info[id].name,
              (OutsideName){TREAT_BUILTIN, builtin_info[id].name, builtin_info[id].runtimes, id});
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        treat(index, exception_info[id].python,
              (OutsideName){TREAT_EXCEPTION, exception_info[id].name, exception_info[id].runtimes,
                            id});
    for (const NameRow *row = names; row < names + G_N_ELEMENTS(names); row++) {
        OutsideName name = row->name.treatment == TREAT_SAME_AS
                               ? listing_made(index, row->name.detail)->on[0]
                               : row->name;
        name.runtimes &= row->name.runtimes;
        treat(index, row->dotted, name);
    }
    for (const ModelName *row = model_names; row->dotted; row++)
        add_model(index, row);
    for (const RecordedRow *row = recorded; row < recorded + G_N_ELEMENTS(recorded); row++)
        if (row->is_error)
            add_error(index, row);
    for (const ModuleRow *row = modules; row < modules + G_N_ELEMENTS(modules); row++) {
        Listing *listing = listing_made(index, row->name);
        listing->importers = row->runtimes;
        listing->same_as = *row->same_as ? row->same_as : NULL;
        listing->is_modelled |= listing->same_as != NULL;
    }
    return index;
}

// Of the first `length` bytes. Never NULL.
static const Listing *listing_of(const char *dotted, size_t length) {
    static GOnce once = G_ONCE_INIT;
    static const Listing nothing;
    char name[MAX_NAME_BYTES + 1];
    if (dotted[length] && length <= MAX_NAME_BYTES) {
        name[length] = '\0';
        dotted = memcpy(name, dotted, length);
    }
    const Listing *listing = g_hash_table_lookup(g_once(&once, index_new, NULL), dotted);
    return listing ? listing : &nothing;
}

static size_t length_of_parent(const char *dotted, size_t length) {
    const char *dot = memrchr(dotted, '.', length);
    return dot ? (size_t)(dot - dotted) : 0;
}

bool name_runtimes(const char *dotted, RuntimeSet *runtimes) {
    size_t length = strlen(dotted);
    size_t parent = length_of_parent(dotted, length);
    *runtimes = listing_of(dotted, length)->real;
    return *runtimes ||
           (parent && dotted[parent + 1] != '_' && listing_of(dotted, parent)->is_recorded);
}

OutsideName name_look_up_on(const char *dotted, RuntimeId runtime, RuntimeSet *alike) {
    size_t length = strlen(dotted);
    const Listing *listing = listing_of(dotted, length);
    // A module such as asyncio.subprocess is a name only once it has been imported.
    RuntimeSet real = listing->real && !listing->importers ? listing->real : ON_ALL;
    while (!listing->is_treated && (length = length_of_parent(dotted, length)))
        listing = listing_of(dotted, length);
    if (!listing->is_treated)
        return (OutsideName){TREAT_UNKNOWN, "", real, 0};
    OutsideName name = listing->on[runtime];
    name.runtimes &= real | (listing->is_error ? 0 : ON_MICROPYTHON);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (listing->on[id].detail != name.detail)
            *alike &= ~runtime_bit(id);
    return name;
}

OutsideName name_look_up(const char *dotted) {
    return name_look_up_on(dotted, RUNTIME_MICROPYTHON - 1, &(RuntimeSet){0});
}

bool name_has_own_row(const char *dotted) {
    return listing_of(dotted, strlen(dotted))->is_treated;
}

const char *name_of_module(const char *module) {
    const char *same_as = listing_of(module, strlen(module))->same_as;
    return same_as ? same_as : module;
}

// Those of the module or else of its nearest package, or 0.
static RuntimeSet importers_of(const char *module) {
    RuntimeSet importers = 0;
    for (size_t length = strlen(module); length && !importers;
         length = length_of_parent(module, length))
        importers = listing_of(module, length)->importers;
    return importers;
}

RuntimeSet name_module_runtimes(const char *module) {
    RuntimeSet importers = importers_of(module);
    return importers ? importers & ON_ALL : ON_ALL;
}

bool name_is_listed_module(const char *module) {
    return importers_of(module) != 0;
}

bool name_is_modelled_module(const char *module) {
    return listing_of(module, strcspn(module, "."))->is_modelled;
}

bool name_is_reserved_module(const char *module) {
    static const char *const reserved[] = {"asyncio", "uasyncio", "time", "sys", "cancelsim"};
    size_t length = strcspn(module, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (strlen(reserved[i]) == length && strncmp(module, reserved[i], length) == 0)
            return true;
    return false;
}
