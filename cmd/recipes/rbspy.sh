#!/bin/sh

check() {
    has rbspy || refuse "rbspy is not installed; run: cargo install rbspy"
    check_may_trace rbspy $$
}

# Usage: spy NUMBER ARGUMENT...
# Each call writes a file of its own, unless it took no sample. rbspy's remarks go to a log.
spy() {
    file=$FLAMELINT_OUT/profile-$1.raw.gz
    shift
    rbspy record --silent --subprocesses --rate 250 --raw-file "$file" --format summary \
        --file "$FLAMELINT_WORK/summary.txt" "$@" </dev/null >/dev/null 2>"$FLAMELINT_WORK/log"
    status=$?
    grep -q '^ *[0-9]' "$FLAMELINT_WORK/summary.txt" 2>/dev/null || rm -f "$file"
    rm -f "$FLAMELINT_WORK/summary.txt"
    return $status
}

show_errors() {
    grep -s -v -e '^rbspy is recording' -e '^Wrote ' "$FLAMELINT_WORK/log" >&2
}

follow() {
    part=0
    until [ -e "$FLAMELINT_WORK/ended" ]; do
        if pid=$(cat "$FLAMELINT_WORK/pid" 2>/dev/null) && [ -n "$pid" ]; then
            kill -0 "$pid" 2>/dev/null || return
            part=$((part + 1))
            spy $part --pid "$pid"
        fi
        sleep 0.02
    done
}

# rbspy gives up after a second on a process that is not Ruby, such as a script that runs it, and kills what it started.
# So the command runs by itself, and rbspy is attached to it as often as it takes.
run() {
    follow &
    # shellcheck disable=SC2016 # the inner shell expands it
    sh -c 'echo $$ >"$FLAMELINT_WORK/pid"; exec "$@"' sh "$@"
    status=$?
    : >"$FLAMELINT_WORK/ended"
    until wait; do :; done
    set -- "$FLAMELINT_OUT"/*
    [ $status != 0 ] || [ -e "$1" ] || show_errors
    return $status
}

attach() {
    spy 1 --pid "$FLAMELINT_PID" --duration "$FLAMELINT_SECONDS" && return
    show_errors
    return 1
}
