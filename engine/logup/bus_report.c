#include "bus_report.h"

#include "engine/base/spelling.h"
#include "engine/math/value_text.h"

#include <inttypes.h>

enum { MOST_TUPLES = 3, MOST_VALUE_BYTES = 200, MOST_TEXT_BYTES = 80 };

/* What does not fit is cut off. */
typedef struct sentence {
    char text[REPORT_BYTES];
    size_t length;
} sentence;

__attribute__((format(printf, 2, 3))) static void say(sentence *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(self->text + self->length, sizeof self->text - self->length, format, arguments);
    va_end(arguments);
    self->length = min_u64(self->length + (size_t)length, sizeof self->text - 1);
    if (self->length == sizeof self->text - 1)
        memcpy(self->text + sizeof self->text - sizeof "...", "...", sizeof "...");
}

/* Gives whether it fits before `end`, and else ends the list. */
static bool say_item(sentence *self, size_t index, const char *item, size_t end) {
    bool fits = self->length + strlen(item) <= end;
    say(self, "%s%s", index ? ", " : "", fits ? item : "...");
    return fits;
}

static void say_values(sentence *self, const field_ops *field, tuple_place place) {
    size_t end = self->length + MOST_VALUE_BYTES;
    say(self, "(");
    for (size_t i = 0; i < place.lookup->value_count &&
                       say_item(self, i, value_text_of_element(field, place.outputs[i]).text, end);)
        i++;
    say(self, ")");
}

static void say_place(sentence *self, tuple_place place) {
    if (air_is_public(place.table))
        say(self, "public ");
    else
        say(self, "table \"%s\", row %" PRIu64 ", ", place.table->name, place.row);
    say(self, "lookup %td%s", place.lookup - place.table->lookups.items,
        name_quoted(place.lookup->name).text);
}

/* As far as it was parsed from text. */
static void say_lookup(sentence *self, const field_ops *field, tuple_place place) {
    const char *const *texts = place.table->lookups.program->texts + place.lookup->first_output;
    size_t count = place.lookup->value_count, start = self->length, parsed = 0;
    while (parsed < count && texts[parsed])
        parsed++;
    if (parsed == count) {
        say(self, " as (");
        for (size_t i = 0; i < count && say_item(self, i, texts[i], start + MOST_TEXT_BYTES);)
            i++;
        say(self, ")");
    }
    value_text value = value_text_of_count(field, tuple_place_count(place));
    bool has_text =
        texts[count] && strcmp(texts[count], value.text) != 0 && strlen(texts[count]) <= MOST_TEXT_BYTES;
    say(self, " with count %s%s%s", has_text ? texts[count] : "", has_text ? " = " : "", value.text);
    for (char *blank = self->text + start; (blank = strpbrk(blank, "\t\r\n"));)
        *blank = ' ';
}

/* The first table that lists a bus's tuples and could have counted this total, or NULL. */
static const air_table *listing_for(const constraint_system *system, uint32_t bus, element total) {
    cubesum_value value = system->field->to_value(total);
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        for (const air_lookup *lookup = table->lookups.items;
             lookup && lookup < table->lookups.items + table->lookups.count; lookup++)
            if (lookup->is_counted && lookup->bus == bus)
                return value_is_base(&value) || table->types[lookup->counted_column] == CUBESUM_EXT ? table
                                                                                                    : NULL;
    return NULL;
}

/* A bus that only one lookup names may be a slip for another. */
static suggestion suggest_bus(const constraint_system *system, const air_bus *lone) {
    suggestion near = {.typed = lone->name};
    for (size_t i = 0; lone->lookup_count == 1 && i < system->bus_count; i++)
        if (&system->buses[i] != lone)
            spelling_consider(&near, system->buses[i].name);
    return near;
}

static void say_fault(sentence *self, const bus_report *report, element total, tuple_place first,
                      const air_table *listing) {
    const field_ops *field = report->system->field;
    bool is_new_bus = report->tuples == 0 || first.lookup->bus != report->last_bus;
    say(self, "%s", report->tuples > 0 ? ". " : "");
    if (is_new_bus)
        say(self, "%cus \"%s\" is not balanced: ", report->tuples > 0 ? 'B' : 'b',
            report->system->buses[first.lookup->bus].name);
    if (!listing)
        say(self, "%che counts of ", is_new_bus ? 't' : 'T');
    say_values(self, field, first);
    if (listing)
        say(self, " is not listed in table \"%s\"", listing->name);
    else
        say(self, " add up to %s%s", value_text_of_count(field, total).text, is_new_bus ? ", not 0" : "");
}

void bus_report_add(bus_report *self, element total, tuple_place first, tuple_place opposite) {
    const constraint_system *system = self->system;
    const air_table *listing = listing_for(system, first.lookup->bus, total);
    sentence said = {0};
    say_fault(&said, self, total, first, listing);
    say(&said, "; ");
    say_place(&said, first);
    say(&said, " uses it");
    say_lookup(&said, system->field, first);
    if (opposite.table) {
        say(&said, ", and ");
        say_place(&said, opposite);
        say_lookup(&said, system->field, opposite);
    } else if (!listing) {
        say(&said, ", and no row has the other sign");
    }
    suggestion near = suggest_bus(system, &system->buses[first.lookup->bus]);
    say(&said, "%s", near.text);

    size_t length = strlen(self->text);
    bool fits = length + said.length < sizeof self->text;
    if (fits)
        memcpy(self->text + length, said.text, said.length + 1);
    self->last_bus = first.lookup->bus;
    self->is_full = ++self->tuples == MOST_TUPLES || !fits || near.text[0];
}
