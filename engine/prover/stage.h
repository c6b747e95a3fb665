#pragma once

/* What users see of the phases, in a plan and in timings. */
typedef enum stage { STAGE_LOAD, STAGE_BIND, STAGE_PROVE, STAGE_CHECK, STAGES } stage;

extern const char *const stage_names[STAGES];
