/* What messages and imported statements call an AIR, its publics, and the columns of each of its parts. */
#pragma once

#define OPENVM_AIR_NAME "air%zu"
#define OPENVM_PUBLICS_NAME "air%zu_public"
#define OPENVM_PREPROCESSED_NAME "preprocessed"
#define OPENVM_CACHED_NAME "cached%zu"
#define OPENVM_COMMON_NAME "main"
