#include "cubesum/status.h"

const char *cubesum_version(void) { return CUBESUM_VERSION; }
