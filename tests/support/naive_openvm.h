/* A verifier of OpenVM's constraint phase, from docs/openvm.md. It shares only the transcript with the
 * library. */
#pragma once

#include "openvm_sample.h"

/* It also holds each opening against the sample's cells, so only the one right proof passes. */
void naive_openvm_verify(const openvm_sample *sample, const cubesum_openvm_proof *proof);
