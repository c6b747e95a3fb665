/* Keeping the proof's file apart from the process's other descriptors. Both calls come before anything is
 * opened. */
#pragma once

#include "errors.h"

/* The next file to be opened would take the number of a closed standard stream, and get what is printed. So
 * each gets a stand-in that can be neither read nor written. */
void descriptors_reserve_standard(void);

/* Refuses a path that leads to a standard stream, or to a descriptor that the process was not given. */
cubesum_status descriptors_check_output(const char *path, cubesum_error *error);
