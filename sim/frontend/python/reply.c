// Makes a tree of what parse.py sends.
#include "frontend/python/parser.h"

typedef struct NodeRecord {
    uint8_t kind;
    uint8_t op;
    uint8_t field; // of its parent, from 1; or 0
    uint8_t flags;
    uint32_t size;
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t number;
    uint32_t name_offset;
} NodeRecord;

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "a record's first word is read as four bytes");

enum {
    FLAG_ASYNC = 1,
    FLAG_STORED = 2,
    ERROR_WORDS = 2,
    // What a function's body passes on to the nodes around it.
    LEAVES_FUNCTIONS = HAS_DECLARATION | HAS_PRIVATE_NAME,
};

static unsigned own_contents(const Syntax *node) {
    static const unsigned by_kind[SYNTAX_KIND_COUNT] = {
        [AST_Call] = HAS_CALL,           [AST_Await] = HAS_AWAIT,
        [AST_Yield] = HAS_YIELD,         [AST_YieldFrom] = HAS_YIELD,
        [AST_NamedExpr] = HAS_BINDING,   [AST_Clause] = HAS_CLAUSE,
        [AST_Subscript] = HAS_SUBSCRIPT, [AST_Raise] = HAS_RAISE,
        [AST_Global] = HAS_DECLARATION,  [AST_Nonlocal] = HAS_DECLARATION,
    };
    return by_kind[node->kind] | (node->is_async && node->kind != AST_FunctionDef ? HAS_AWAIT : 0) |
           (syntax_is_reference(node) && is_private_name(node->name) ? HAS_PRIVATE_NAME : 0);
}

// The children are whole already.
static void adopt_children(Syntax *node, const NodeRecord *record) {
    const Syntax *nowhere = NULL;
    const Syntax **ends[] = {&nowhere,      &node->value,      &node->second,    &node->target,
                             &node->test,   &node->items,      &node->keywords,  &node->body,
                             &node->orelse, &node->decorators, &node->annotation};
    unsigned contents = own_contents(node);
    for (uint32_t at = 1; at < node->size; at += node[at].size) {
        Syntax *child = node + at;
        const Syntax **start = ends[record[at].field];
        bool is_body = node->kind == AST_FunctionDef
                           ? node->body || start == &node->body
                           : node->kind == AST_Lambda && start == &node->value;
        child->is_annotation = start == &node->annotation;
        contents |= child->is_annotation ? 0 : child->contents & (is_body ? LEAVES_FUNCTIONS : ~0U);
        *start = child;
        ends[record[at].field] = &child->next;
    }
    node->contents = contents & 0x1FFF;
}

static void *allocate_in(SourceFile *file, size_t size) {
    void *memory = arena_allocate(&file->arena, size);
    if (!memory)
        g_error("there is not enough memory to read %s", file->path);
    return memory;
}

// To MicroPython a coroutine is a generator, so any function may await or yield from. A generator
// expression that awaits may stand anywhere on CPython too.
static const Syntax *find_dialect(const Syntax *function, const Syntax *node) {
    if (!syntax_has(node, function->is_async ? HAS_YIELD : HAS_AWAIT) ||
        node->kind == AST_GeneratorExp || node->kind == AST_FunctionDef)
        return NULL;
    if (function->is_async ? node->kind == AST_YieldFrom
                           : node->kind == AST_Await || node->is_async)
        return node;
    SYNTAX_CHILDREN (child, node) {
        const Syntax *found = find_dialect(function, child);
        if (found)
            return found;
    }
    return NULL;
}

void reply_decode(const Reply *reply, SourceFile *file) {
    const char *strings = memcpy(allocate_in(file, reply->byte_count),
                                 reply->words + reply->word_count, reply->byte_count);
    Chars text = {strings, (uint32_t)strlen(strings)};
    file->lines = lines_of(text, allocate_in(file, lines_most_marks(text) * sizeof(LineMark)));
    if (reply->word_count == ERROR_WORDS) {
        uint32_t line = reply->words[0];
        file->error = diagnostic_new(file->path, line, MAX(reply->words[1], 1),
                                     line ? lines_at(&file->lines, line) : (Chars){0},
                                     strings + text.length + 1);
        return;
    }
    const NodeRecord *records = (const NodeRecord *)reply->words;
    Syntax *nodes = allocate_in(file, records->size * sizeof *nodes);
    size_t stored_count = 0;
    for (uint32_t id = records->size; id-- > 0;) {
        const NodeRecord *record = &records[id];
        nodes[id] = (Syntax){.kind = record->kind,
                             .op = record->op,
                             .is_async = record->flags & FLAG_ASYNC,
                             .is_stored = record->flags & FLAG_STORED,
                             .id = id,
                             .size = record->size,
                             .line = record->line,
                             .column = record->column,
                             .end_line = record->end_line,
                             .number = record->number,
                             .name = strings + record->name_offset};
        adopt_children(&nodes[id], record);
        stored_count += nodes[id].is_stored;
    }
    file->tree = nodes;
    file->stored_attributes = allocate_in(file, stored_count * sizeof(Syntax *));

    SYNTAX_WITHIN (node, nodes) {
        if (node->is_stored && node->kind == AST_Attribute)
            file->stored_attributes[file->stored_attribute_count++] = node;
        SYNTAX_EACH (statement, node->kind == AST_FunctionDef ? node->body : NULL)
            if (!file->micropython_syntax)
                file->micropython_syntax = find_dialect(node, statement);
    }
}
