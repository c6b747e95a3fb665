#pragma once

#include "json_text.h"

#include <jansson.h>

/* json_loadb, safe when memory runs out. It then gives NULL, sets `lacked_memory`, and `problem` is void. */
json_t *json_load_safely(json_text *text, size_t flags, json_error_t *problem, bool *lacked_memory);
