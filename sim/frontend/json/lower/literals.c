// The literals that JSON has no spelling of its own for.
#include "frontend/json/lower/lower.h"

#include <math.h>

Node *lower_collection(Builder *builder, const FormUse *use) {
    Node *node = node_new(builder, use->form->detail);
    if (node->kind != NODE_CHOOSE) {
        node->items = lower_items(builder, use->head, SHAPE_VALUE);
        return node;
    }
    check_length(builder, use->head, 1, UNLIMITED);
    node->items = nodes_new(builder, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++)
        nodes_add(&node->items, lower_value(builder, &use->head->items[index]));
    return node;
}

static Node *lower_entry(Builder *builder, const Json *entry) {
    Node *merged = lower_part(builder, entry, "double_star");
    if (merged)
        return merged;
    check_length(builder, check_shape(builder, entry, SHAPE_PAIR), 2, 2);
    Node *key = lower_value(builder, &entry->items[0]);
    return node_with(builder, NODE_PAIR, key, lower_value(builder, &entry->items[1]));
}

Node *lower_dict(Builder *builder, const FormUse *use) {
    Node *dict = node_new(builder, NODE_DICT);
    dict->items = nodes_new(builder, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++)
        nodes_add(&dict->items, lower_entry(builder, &use->head->items[index]));
    return dict;
}

Node *lower_bytes(Builder *builder, const FormUse *use) {
    const Json *head = use->head;
    if (head->kind != JSON_LIST) {
        if (!g_str_is_ascii(head->text))
            reject(builder, head->place, "bytes beyond ASCII are written as a list of numbers");
        return node_named(builder, NODE_BYTES, head->text, NULL);
    }
    // Each byte becomes a code point, which takes at most two.
    char *text = NEW_SCRATCH(builder, char, 2 * (size_t)head->count);
    uint32_t length = 0;
    for (uint32_t index = 0; index < head->count; index++) {
        gunichar byte = (gunichar)read_whole(builder, &head->items[index], UINT8_MAX, 0);
        length += (uint32_t)g_unichar_to_utf8(byte, text + length);
    }
    Node *bytes = node_new(builder, NODE_BYTES);
    bytes->symbol = intern_chars(builder, (Chars){text, length})->symbol;
    return bytes;
}

Node *lower_special_float(Builder *builder, const FormUse *use) {
    static const char *const names[] = {"inf", "-inf", "nan"};
    static const double numbers[] = {INFINITY, -INFINITY, NAN};
    return node_float(
        builder, numbers[read_choice(builder, use->head, "float", names, G_N_ELEMENTS(names))]);
}

Node *lower_format(Builder *builder, const FormUse *use) {
    Node *format = node_new(builder, NODE_FORMAT);
    format->items = nodes_new(builder, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++) {
        const Json *item = &use->head->items[index];
        Node *piece = lower_part(builder, item, "field");
        if (!piece && item->kind == JSON_TEXT)
            piece = lower_value(builder, item);
        else if (!piece)
            piece = node_with(builder, NODE_FIELD, lower_value(builder, item), NULL);
        nodes_add(&format->items, piece);
    }
    return format;
}

Node *lower_field(Builder *builder, const FormUse *use) {
    static const char *const conversions[] = {"s", "r"};
    Node *value = lower_value(builder, use->head);
    Node *field = node_with(builder, NODE_FIELD, value, lower_option(builder, use, "spec"));
    const Json *conversion = json_member(use->json, "conversion");
    if (conversion)
        field->index = (uint32_t)*conversions[read_choice(builder, conversion, "conversion",
                                                          conversions, G_N_ELEMENTS(conversions))];
    return field;
}
