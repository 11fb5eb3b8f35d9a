#!/bin/sh
# Usage: recipe.sh PROFILER STEP [COMMAND...]
#
# Runs one step of a profiler's recipe, which is the file PROFILER.sh beside this one. A recipe defines some of:
#
#   check         succeeds if the profiler can be used; else `refuse` with the one command that cures that.
#                 It prints what --kind should be, if the files do not say
#   run COMMAND   profiles the command, and ends with its status
#   attach        profiles the process $FLAMELINT_PID for $FLAMELINT_SECONDS, or until SIGINT
#   finish        turns what was recorded into files that flamelint reads
#
# Profiles go in the folder $FLAMELINT_OUT, and other files in $FLAMELINT_WORK. These files are in $FLAMELINT_KIT.
# `check` is given the command, unless there is a process to attach to.

has() {
    command -v "$1" >/dev/null 2>&1
}

refuse() {
    echo "$*"
    exit 1
}

# For a profiler that reads another process's memory. Give it the process too, if the profiler does not start that.
check_may_trace() {
    [ "$(id -u)" != 0 ] || return 0
    [ "$(uname)" != Darwin ] || refuse "$1 needs root on macOS; run flamelint with sudo"
    scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null)
    if [ "${scope:-0}" -gt 1 ] || { [ "${scope:-0}" = 1 ] && [ -n "${2:-$FLAMELINT_PID}" ]; }; then
        refuse "$1 may not read other processes; run: sudo sysctl kernel.yama.ptrace_scope=0"
    fi
}

was_not_interrupted() {
    [ -z "$was_interrupted" ]
}

finish() {
    :
}

profiler=$1 step=$2 was_interrupted=''
shift 2
# SIGINT is for the program and its profiler, which this must outlive.
trap 'was_interrupted=yes' INT
# shellcheck source=/dev/null disable=SC2153 # flamelint sets it
. "$FLAMELINT_KIT/$profiler.sh"
if [ "$step" = check ] && [ -n "$FLAMELINT_PID" ] && [ "$(command -v attach)" != attach ]; then
    echo "$profiler cannot attach to a running process; start the program with: flamelint record -- COMMAND"
    exit 3
fi
"$step" "$@"
