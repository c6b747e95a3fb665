#include "openvm_text.h"

#include "engine/openvm/names.h"

#include <inttypes.h>

/* A longer text is a let, which also keeps the parentheses far from their limit. */
enum { MOST_TEXT_BYTES = 200 };

typedef enum precedence { SUM, PRODUCT, ATOM } precedence;

typedef struct node_text {
    json_t *text;
    precedence binds;
    size_t uses;
} node_text;

static unsigned operand_count(cubesum_openvm_op op) {
    return op < CUBESUM_OPENVM_ADD ? 0 : op == CUBESUM_OPENVM_NEG ? 1 : 2;
}

static void count_uses(node_text *nodes, const cubesum_openvm_air *air) {
    for (size_t i = 0; i < air->constraint_count; i++)
        nodes[air->constraints[i]].uses++;
    for (const cubesum_openvm_interaction *each = air->interactions;
         each < air->interactions + air->interaction_count; each++)
        for (size_t i = 0; i <= each->message_length; i++)
            nodes[i < each->message_length ? each->message[i] : each->count].uses++;
    for (size_t i = air->node_count; i-- > 0;)
        for (unsigned k = 0; nodes[i].uses > 0 && k < operand_count(air->nodes[i].op); k++)
            nodes[k ? air->nodes[i].b : air->nodes[i].a].uses++;
}

static json_t *input_text(const cubesum_openvm_air *air, size_t id, cubesum_openvm_node node) {
    static const char *const selectors[] = {"is_first", "is_last", "is_transition"};
    uint64_t modulus = cubesum_field_describe(CUBESUM_BABYBEAR)->modulus;
    const char *next = node.offset ? "'" : "";
    switch (node.op) {
    case CUBESUM_OPENVM_CONSTANT:
        return node.a > modulus / 2 ? json_sprintf("-%" PRIu64, modulus - node.a)
                                    : json_sprintf("%" PRIu32, node.a);
    case CUBESUM_OPENVM_PUBLIC:
        return json_sprintf(OPENVM_PUBLICS_NAME "[%" PRIu32 "]", id, node.a);
    case CUBESUM_OPENVM_PREPROCESSED:
        return json_sprintf(OPENVM_PREPROCESSED_NAME "[%" PRIu32 "]%s", node.a, next);
    case CUBESUM_OPENVM_MAIN:
        return node.b == air->cached_count
                   ? json_sprintf(OPENVM_COMMON_NAME "[%" PRIu32 "]%s", node.a, next)
                   : json_sprintf(OPENVM_CACHED_NAME "[%" PRIu32 "]%s", (size_t)node.b, node.a, next);
    default:
        return json_string(selectors[node.op - CUBESUM_OPENVM_IS_FIRST_ROW]);
    }
}

static json_t *operand_text(const node_text *operand, precedence needed) {
    return operand->binds < needed ? json_sprintf("(%s)", json_string_value(operand->text))
                                   : json_incref(operand->text);
}

/* Sums and products go from left to right, so a second operand must bind more tightly than a first. */
static void write_operator(node_text *written, const node_text *nodes, cubesum_openvm_node node) {
    static const char *const signs[] = {" + ", " - ", " * ", "-"};
    bool is_negation = node.op == CUBESUM_OPENVM_NEG;
    written->binds = node.op < CUBESUM_OPENVM_MUL ? SUM : PRODUCT;
    json_auto_t *first = is_negation ? json_string("") : operand_text(&nodes[node.a], written->binds);
    json_auto_t *second = operand_text(&nodes[is_negation ? node.a : node.b], written->binds + 1);
    written->text = json_sprintf("%s%s%s", json_string_value(first), signs[node.op - CUBESUM_OPENVM_ADD],
                                 json_string_value(second));
}

static json_t *write_nodes(node_text *nodes, const cubesum_openvm_air *air, size_t id) {
    json_t *lets = json_object();
    for (size_t i = 0; i < air->node_count; i++) {
        node_text *own = &nodes[i];
        own->binds = ATOM;
        if (own->uses == 0 || operand_count(air->nodes[i].op) == 0) {
            own->text = own->uses ? input_text(air, id, air->nodes[i]) : NULL;
            continue;
        }
        write_operator(own, nodes, air->nodes[i]);
        if (own->uses == 1 && json_string_length(own->text) <= MOST_TEXT_BYTES)
            continue;
        json_t *name = json_sprintf("node%zu", i);
        json_object_set_new(lets, json_string_value(name), own->text);
        *own = (node_text){name, ATOM, own->uses};
    }
    return lets;
}

static json_t *texts_of(const node_text *nodes, const uint32_t *numbers, size_t count) {
    json_t *texts = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append(texts, nodes[numbers[i]].text);
    return texts;
}

/* As in OpenVM, only the AIR's own constraints and the bounds on the heights keep counts from wrapping. */
void openvm_text_add_claims(json_t *table, const cubesum_openvm_air *air, size_t id) {
    node_text *nodes = MEMORY_ARRAY(node_text, air->node_count);
    count_uses(nodes, air);
    json_object_set_new(table, "let", write_nodes(nodes, air, id));
    json_object_set_new(table, "zero", texts_of(nodes, air->constraints, air->constraint_count));
    json_t *lookups = json_array();
    for (const cubesum_openvm_interaction *each = air->interactions;
         each < air->interactions + air->interaction_count; each++)
        json_array_append_new(lookups,
                              json_pack("{sososOsb}", "bus", json_sprintf("%u", each->bus_index), "values",
                                        texts_of(nodes, each->message, each->message_length), "count",
                                        nodes[each->count].text, "free_count", true));
    json_object_set_new(table, "lookups", lookups);
    for (size_t i = 0; i < air->node_count; i++)
        json_decref(nodes[i].text);
    free(nodes);
}
