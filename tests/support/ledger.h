/* An allocator of the test's back end that keeps count, and can refuse one request. */
#pragma once

#include "support.h"

typedef struct ledger {
    size_t held, total;
    unsigned requests, failing_request;
} ledger;

cubesum_context_options ledger_options(ledger *books);
