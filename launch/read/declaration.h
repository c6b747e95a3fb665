/* A declaration is a name, or one with a count, as "c[2]", which stands for c[0] and c[1]. */
#pragma once

#include "json.h"

/* 0 if it is malformed. It stops counting above the limit on columns. */
size_t declaration_count(const char *declaration);

/* Appends its names to an array. */
cubesum_status declaration_expand(json_t *names, const char *declaration, cubesum_error *error);
