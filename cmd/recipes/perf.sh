#!/bin/sh
# DWARF unwinding needs no frame pointers. cpu-clock works in virtual machines, and counts time.

# Usage: sample UNWINDING ARGUMENT...
sample() {
    perf record --quiet --no-buildid-cache --event cpu-clock --freq 999 --output "$FLAMELINT_WORK/perf.data" \
        --call-graph "$@"
}

check() {
    [ "$(uname)" = Linux ] || refuse "native code is recorded with perf, which only Linux has; record it by hand"
    if ! perf --version >/dev/null 2>&1; then
        has dnf && refuse "perf is not installed; run: sudo dnf install perf"
        grep -qs '^ID=ubuntu' /etc/os-release &&
            refuse "perf is not installed; run: sudo apt install linux-tools-$(uname -r)"
        refuse "perf is not installed; run: sudo apt install linux-perf"
    fi
    perf stat --event cpu-clock -- true >/dev/null 2>&1 && return
    if [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ] && [ "$(id -u)" != 0 ]; then
        refuse "perf may not sample; run: sudo sysctl kernel.perf_event_paranoid=2"
    fi
    refuse "perf may not sample, as in a container; start that with: docker run --cap-add PERFMON"
}

run() {
    sample dwarf -- "$@"
}

attach() {
    sample dwarf --pid "$FLAMELINT_PID" -- sleep "$FLAMELINT_SECONDS"
}

write_text() {
    perf script --input "$FLAMELINT_WORK/perf.data" "$@" >"$FLAMELINT_OUT/perf.txt"
}

# Lines come from addr2line, which ends at code with no file, such as a JIT's; perf 6.1 then dies writing to it.
# A profile without lines is better than none.
finish() {
    trap '' PIPE
    write_text --fields +srcline --full-source-path || write_text
    status=$?
    rm -f "$FLAMELINT_WORK/perf.data"
    return $status
}
