#include "statement_size.h"

#include "engine/statement/statement.h"
#include "json_text.h"

#include <ctype.h>

enum { MAX_TABLE_PARTS = 1 << 22, MAX_OTHER_VALUES = 1 << 16, MAX_KEY_BYTES = 32 };

typedef enum tally {
    UNCOUNTED,
    OTHER_VALUES,
    TABLES,
    PUBLICS,
    SUMS,
    HEIGHT_BOUNDS,
    WEIGHTS,
    ALL_COLUMNS,
    SOURCES,
    COLUMNS,
    CONSTRAINTS,
    LOOKUP_VALUES,
    PARTS,
    TALLIES
} tally;

enum { FIRST_OF_A_TABLE = SOURCES };

static const struct {
    int most;
    const char *owner, *things;
} limits[TALLIES] = {[OTHER_VALUES] = {MAX_OTHER_VALUES, "if its keys are spelt right, this has", "values"},
                     [TABLES] = {MAX_TABLES, "a statement has", "tables"},
                     [PUBLICS] = {MAX_PUBLICS, "a statement has", "publics"},
                     [SUMS] = {MAX_SUMS, "a statement has", "sums"},
                     [HEIGHT_BOUNDS] = {MAX_HEIGHT_BOUNDS, "a statement has", "height bounds"},
                     [WEIGHTS] = {MAX_HEIGHT_WEIGHTS, "a statement's height bounds have", "weights"},
                     [ALL_COLUMNS] = {CUBESUM_MAX_STATEMENT_COLUMNS, "a statement has", "columns"},
                     [SOURCES] = {CUBESUM_MAX_COLUMNS, "a table has", "columns"},
                     [COLUMNS] = {CUBESUM_MAX_COLUMNS, "a table has", "columns"},
                     [CONSTRAINTS] = {CUBESUM_MAX_COLUMNS, "a table has", "constraints"},
                     [LOOKUP_VALUES] = {CUBESUM_MAX_COLUMNS, "a table's lookups have", "values and counts"},
                     [PARTS] = {MAX_TABLE_PARTS, "a table has", "declarations, integers and operators"}};

/* What a value is, by where it stands. All within an OTHER value is OTHER too, and so with UNBOUNDED. */
typedef enum role { OTHER, UNBOUNDED, EXPRESSION, ROOT, TABLE, SOURCE, SUM, LOOKUP, HEIGHT_BOUND } role;

/* Every key whose value may be large needs a rule. With tallies, the value is a list or map, whose items are
 * counted and have the role. */
typedef struct rule {
    role owner;
    const char *key;
    role role;
    tally tallies[2];
} rule;

static const rule rules[] = {
    {ROOT, "publics", OTHER, {PUBLICS}},
    {ROOT, "tables", TABLE, {TABLES}},
    {ROOT, "lookups", LOOKUP, {LOOKUP_VALUES}},
    {ROOT, "height_bounds", HEIGHT_BOUND, {HEIGHT_BOUNDS}},
    {TABLE, "data", SOURCE, {SOURCES, PARTS}},
    {TABLE, "let", EXPRESSION, {PARTS}},
    {TABLE, "sums", SUM, {SUMS}},
    {TABLE, "zero", EXPRESSION, {CONSTRAINTS}},
    {TABLE, "lookups", LOOKUP, {LOOKUP_VALUES}},
    {SOURCE, "values", UNBOUNDED, {UNCOUNTED}},
    {SOURCE, "periodic", UNBOUNDED, {UNCOUNTED}},
    {SOURCE, "columns", OTHER, {COLUMNS, ALL_COLUMNS}},
    {SUM, "of", EXPRESSION, {UNCOUNTED}},
    {EXPRESSION, "of", EXPRESSION, {UNCOUNTED}},
    {LOOKUP, "count", EXPRESSION, {UNCOUNTED}},
    {LOOKUP, "values", EXPRESSION, {LOOKUP_VALUES}},
    {HEIGHT_BOUND, "weights", OTHER, {WEIGHTS}},
};

/* NULL for a key without one. */
static const rule *find_rule(role owner, const char *key) {
    static const rule unbounded = {.role = UNBOUNDED};
    if (owner == UNBOUNDED || (owner != OTHER && strchr(key, '\\'))) /* an escape could spell any key */
        return &unbounded;
    for (const rule *each = rules; each < rules + sizeof rules / sizeof *rules; each++)
        if (each->owner == owner && strcmp(each->key, key) == 0)
            return each;
    return NULL;
}

typedef struct counter {
    json_text text;
    int letter; /* the next one, or EOF */
    size_t depth, used, buffered;
    int counts[TALLIES];
    unsigned char buffer[16 << 10];
} counter;

static void advance(counter *self) {
    if (self->used == self->buffered) {
        self->buffered = json_text_read(self->buffer, sizeof self->buffer, &self->text);
        self->used = 0;
    }
    self->letter = self->used < self->buffered ? self->buffer[self->used++] : EOF;
}

/* This and the steps below give false to end the count: at a limit, or at bad syntax. */
static bool count_one(counter *self, tally which, const place *where) {
    if (which == UNCOUNTED || ++self->counts[which] <= limits[which].most)
        return true;
    self->text.status = BAD_AT(where, self->text.error, "%s at most %d %s", limits[which].owner,
                               limits[which].most, limits[which].things);
    return false;
}

/* Takes the letter if it is next, and the white space before it in any case. */
static bool take(counter *self, int letter) {
    while (isspace(self->letter))
        advance(self);
    if (self->letter != letter)
        return false;
    advance(self);
    return true;
}

/* The rest of a string, whose start goes to `key`. Of an expression, this counts the signs and the integers
 * that begin it or follow one. */
static bool take_string(counter *self, char key[MAX_KEY_BYTES], role kind, const place *where) {
    bool follows_sign = true, is_escaped = false;
    for (size_t length = 0; self->letter != '"' || is_escaped; advance(self)) {
        int letter = self->letter;
        bool is_sign = letter == '+' || letter == '-' || letter == '*';
        if (letter < ' ' || (kind == EXPRESSION && (is_sign || (follows_sign && isdigit(letter))) &&
                             !count_one(self, PARTS, where)))
            return false;
        follows_sign = is_sign || (follows_sign && (letter == ' ' || letter == '('));
        is_escaped = letter == '\\' && !is_escaped;
        if (length + 1 < MAX_KEY_BYTES)
            key[length++] = (char)letter;
    }
    return take(self, '"');
}

static bool take_value(counter *self, const rule *kind, const place *where);

static bool take_items(counter *self, const rule *kind, int closing, const place *where) {
    if (take(self, closing))
        return true;
    bool is_list = kind->tallies[0] != UNCOUNTED;
    const rule plain = {.role = is_list ? kind->role : OTHER};
    size_t index = 0;
    do {
        char key[MAX_KEY_BYTES] = "";
        if (closing == '}' && !(take(self, '"') && take_string(self, key, OTHER, where) && take(self, ':')))
            return false;
        const rule *item = is_list ? &plain : find_rule(kind->role, key);
        if (!count_one(self, item ? kind->tallies[0] : OTHER_VALUES, where) ||
            !count_one(self, kind->tallies[1], where))
            return false;
        if (item) /* each known part has that allowance anew */
            self->counts[OTHER_VALUES] = 0;
        for (int each = FIRST_OF_A_TABLE; plain.role == TABLE && each < TALLIES; each++)
            self->counts[each] = 0;
        const place *inner = &(place){where, closing == '}' ? key : NULL, index++};
        if (!take_value(self, item ? item : &plain, is_list || kind->role != OTHER ? inner : where))
            return false;
    } while (take(self, ','));
    return take(self, closing);
}

static bool take_value(counter *self, const rule *kind, const place *where) {
    if (take(self, '"'))
        return take_string(self, (char[MAX_KEY_BYTES]){""}, kind->role, where);
    int closing = take(self, '{') ? '}' : take(self, '[') ? ']' : 0;
    if (closing) {
        bool goes_on = ++self->depth <= JSON_PARSER_MAX_DEPTH && take_items(self, kind, closing, where);
        self->depth--;
        return goes_on;
    }
    size_t length = 0;
    for (; isalnum(self->letter) || self->letter == '-' || self->letter == '+' || self->letter == '.';
         length++)
        advance(self);
    return length > 0;
}

cubesum_status statement_size_check(const input_file *file, cubesum_error *error) {
    counter self = {0};
    CUBESUM_TRY(json_text_open(&self.text, file, error));
    advance(&self);
    take_value(&self, &(rule){.role = ROOT}, AT_FILE(file->path));
    return self.text.status;
}
