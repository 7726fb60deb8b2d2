// The literals that JSON has no spelling of its own for.
#include "frontend/json/lower/lower.h"

#include <math.h>

Node *lower_collection(Loader *loader, const Use *use) {
    Node *node = node_new(loader, use->form->detail);
    if (node->kind != NODE_CHOOSE) {
        node->items = lower_items(loader, use->head, SHAPE_VALUE);
        return node;
    }
    check_length(loader, use->head, 1, UNLIMITED);
    node->items = nodes_new(loader, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++)
        nodes_add(&node->items, lower_value(loader, &use->head->items[index]));
    return node;
}

static Node *lower_entry(Loader *loader, const Json *entry) {
    Node *merged = lower_part(loader, entry, "double_star");
    if (merged)
        return merged;
    check_length(loader, check_shape(loader, entry, SHAPE_PAIR), 2, 2);
    Node *key = lower_value(loader, &entry->items[0]);
    return node_with(loader, NODE_PAIR, key, lower_value(loader, &entry->items[1]));
}

Node *lower_dict(Loader *loader, const Use *use) {
    Node *dict = node_new(loader, NODE_DICT);
    dict->items = nodes_new(loader, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++)
        nodes_add(&dict->items, lower_entry(loader, &use->head->items[index]));
    return dict;
}

Node *lower_bytes(Loader *loader, const Use *use) {
    const Json *head = use->head;
    if (head->kind != JSON_LIST) {
        if (!g_str_is_ascii(head->text))
            reject(loader, head->place, "bytes beyond ASCII are written as a list of numbers");
        return node_named(loader, NODE_BYTES, head->text, NULL);
    }
    // Each byte becomes a code point, which takes at most two.
    char *text = NEW_SCRATCH(loader, char, 2 * (size_t)head->count);
    uint32_t length = 0;
    for (uint32_t index = 0; index < head->count; index++) {
        gunichar byte = (gunichar)read_whole(loader, &head->items[index], UINT8_MAX, 0);
        length += (uint32_t)g_unichar_to_utf8(byte, text + length);
    }
    Node *bytes = node_new(loader, NODE_BYTES);
    bytes->symbol = intern_chars(loader, (Chars){text, length})->symbol;
    return bytes;
}

Node *lower_special_float(Loader *loader, const Use *use) {
    static const char *const names[] = {"inf", "-inf", "nan"};
    static const double numbers[] = {INFINITY, -INFINITY, NAN};
    return node_float(loader,
                      numbers[read_choice(loader, use->head, "float", names, G_N_ELEMENTS(names))]);
}

Node *lower_format(Loader *loader, const Use *use) {
    Node *format = node_new(loader, NODE_FORMAT);
    format->items = nodes_new(loader, use->head->count);
    for (uint32_t index = 0; index < use->head->count; index++) {
        const Json *item = &use->head->items[index];
        Node *piece = lower_part(loader, item, "field");
        if (!piece && item->kind == JSON_TEXT)
            piece = lower_value(loader, item);
        else if (!piece)
            piece = node_with(loader, NODE_FIELD, lower_value(loader, item), NULL);
        nodes_add(&format->items, piece);
    }
    return format;
}

Node *lower_field(Loader *loader, const Use *use) {
    static const char *const conversions[] = {"s", "r"};
    Node *value = lower_value(loader, use->head);
    Node *field = node_with(loader, NODE_FIELD, value, lower_option(loader, use, "spec"));
    const Json *conversion = json_member(use->json, "conversion");
    if (conversion)
        field->index = (uint32_t)*conversions[read_choice(loader, conversion, "conversion",
                                                          conversions, G_N_ELEMENTS(conversions))];
    return field;
}
