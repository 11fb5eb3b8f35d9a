#!/bin/sh
# perf by frame pointers, which Go always keeps. Unwinding by DWARF gets no further than the leaf in a Go program.

# shellcheck source=/dev/null
. "$FLAMELINT_KIT/perf.sh"

run() {
    sample fp -- "$@"
}

attach() {
    sample fp --pid "$FLAMELINT_PID" -- sleep "$FLAMELINT_SECONDS"
}
