#include "field_probe.c"
