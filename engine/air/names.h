/* What a name may look like. */
#pragma once

#include "cubesum/status.h"
#include "kernels/bytecode.h"

/* Whether a name is one that a declaration can take. Only a let's may not end in an index. */
cubesum_status name_check(const char *name, bool may_have_index, cubesum_error *error);

/* The length of the C identifier that `text` begins with. */
size_t name_identifier_length(const char *text);

extern const char *const names_of_selectors[SELECTOR_COUNT];

#define ROW_INDEX_NAME "row_index"

/* SELECTOR_COUNT if the name is no selector's. */
unsigned name_to_selector(const char *name);

enum { MAX_NAME_BYTES = 255 };

/* A constraint's or a lookup's name as it follows that one's number in a message. NULL gives nothing. */
typedef struct quoted_name {
    char text[80];
} quoted_name;

quoted_name name_quoted(const char *name);
