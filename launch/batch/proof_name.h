/* Naming a proof after its statement's path. */
#pragma once

/* The path from `working_folder` if the statement lies within that, and else from the root, with .proof for
 * .json. It is relative, and has no "." or "..". It depends on no file and no other statement. The caller
 * frees it. */
char *proof_name_of(const char *statement, const char *working_folder);
