#include "program/verbs.h"
#include "base/wording.h"

#include <glib.h>

enum {
    LONGEST_WORD = 15
};

static const struct {
    const char *words;
    Verb verb;
} rows[] = {
#define X(words, opens, closes, traits) {words, {opens, closes, traits}},
#include "program/verbs.def"
#undef X
};

static gpointer index_words(G_GNUC_UNUSED gpointer unused) {
    GHashTable *verbs = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char **words = g_strsplit(rows[i].words, " ", -1);
        for (char **word = words; *word; word++)
            g_hash_table_insert(verbs, *word, (void *)&rows[i].verb);
    }
    return verbs;
}

// Moves past one word of snake_case or camelCase, and gives it in lower case.
static const char *take_word(const char *name, char word[LONGEST_WORD + 1]) {
    size_t length = 0;
    while (*name && !g_ascii_isalpha(*name))
        name++;
    while (g_ascii_isalpha(*name)) {
        if (length < LONGEST_WORD)
            word[length++] = g_ascii_tolower(*name);
        name++;
        if (g_ascii_isupper(*name) && g_ascii_islower(name[-1]))
            break;
    }
    word[length] = '\0';
    return name;
}

bool name_has_word(const char *name, const char *words) {
    while (*name) {
        char word[LONGEST_WORD + 1];
        name = take_word(name, word);
        if (lists_word(words, word))
            return true;
    }
    return false;
}

static bool is_modifier(const char *word) {
    static const char *const modifiers[] = {"async",  "do",   "force", "impl", "internal", "maybe",
                                            "nowait", "safe", "sync",  "try",  NULL};
    return g_strv_contains(modifiers, word);
}

static const Verb *verb_of_word(const char *word) {
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&once, index_words, NULL), word);
}

Verb verb_of_command(const char *command) {
    char word[LONGEST_WORD + 1];
    take_word(command, word);
    return lists_word("begin commit rollback", word) ? *verb_of_word(word) : (Verb){0};
}

Verb verb_of(const Program *program, Symbol name) {
    for (uint32_t i = 0; i < program->pair_count; i++)
        if (name == program->pairs[i].take || name == program->pairs[i].release)
            return name == program->pairs[i].take ? (Verb){.opens = PAIR_DECLARED}
                                                  : (Verb){.closes = PAIR_DECLARED};
    const char *text = program_text(program, name);
    const char *dot = strrchr(text, '.');
    text = dot ? dot + 1 : text + (*text == '?');
    if (g_str_has_suffix(text, "set_exception"))
        return (Verb){.traits = VERB_FAILS_WAITER};
    if (g_str_has_prefix(text, "enter_") && g_str_has_suffix(text, "_context"))
        return (Verb){.opens = PAIR_LINK};
    if (g_str_has_suffix(text, "create_task"))
        return (Verb){.opens = PAIR_TASK};
    // A class is named for what it is.
    if (g_ascii_isupper(*text))
        return (Verb){0};
    const Verb *verb = NULL;
    for (bool is_first = true; *text;) {
        char word[LONGEST_WORD + 1];
        text = take_word(text, word);
        if (!*word || is_modifier(word))
            continue;
        // As a last word this one describes: `mem_free` frees nothing.
        // And `reset_to` only sets.
        bool is_no_verb = strcmp(word, "free") == 0
                              ? !is_first
                              : strcmp(word, "reset") == 0 && strcmp(text, "_to") == 0;
        verb = is_no_verb ? NULL : verb_of_word(word);
        if (verb && is_first)
            break;
        is_first = false;
    }
    return verb ? *verb : (Verb){0};
}
