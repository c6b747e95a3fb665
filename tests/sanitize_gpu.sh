#!/usr/bin/env bash
# Runs a GPU test under one of compute-sanitizer's tools.   usage: sanitize_gpu.sh TOOL TEST [ARGUMENT...]
set -euo pipefail
skipped=77
tool=$1
shift

# With a pattern that no test matches, the program only looks for a GPU, and skips or fails without one.
"$1" cuda none || exit
if ! command -v compute-sanitizer >/dev/null; then
    echo "compute-sanitizer is not installed"
    [[ -z ${CUBESUM_REQUIRE_GPU:-} ]] || exit 1
    exit $skipped
fi
CUBESUM_TEST_IN_TURN=1 exec compute-sanitizer --tool "$tool" --error-exitcode 1 "$@"
