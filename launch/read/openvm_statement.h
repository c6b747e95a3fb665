/* OpenVM's key and a case, as a statement with a table for each AIR. */
#pragma once

#include "openvm_case.h"

/* The caller frees `*root`, even if this fails. The statement names the traces' files as one in `folder`
 * must, which is a real path; or by their whole paths if that is NULL. */
cubesum_status openvm_statement_make(json_t **root, const openvm_case *given, const char *folder,
                                     cubesum_error *error);
