#!/bin/sh
# --idle keeps the time spent waiting. Speedscope's format keeps whole paths, and the order of samples.

check() {
    has py-spy || refuse "py-spy is not installed; run: pip install py-spy"
    check_may_trace py-spy
    echo wall
}

# py-spy hides the command's status, so it runs `sh -c "$KEEP_STATUS" sh COMMAND`.
# shellcheck disable=SC2016 # the inner shell expands it
KEEP_STATUS='trap : INT; echo $$ >"$FLAMELINT_WORK/keeper"; "$@"; echo $? >"$FLAMELINT_WORK/status"'

# It may end before the command does. Sets $keeper to the shell that waits for the command.
command_goes_on() {
    keeper=$(cat "$FLAMELINT_WORK/keeper" 2>/dev/null)
    [ ! -s "$FLAMELINT_WORK/status" ] && kill -0 "$keeper" 2>/dev/null && sleep 0.05
    [ ! -s "$FLAMELINT_WORK/status" ] && kill -0 "$keeper" 2>/dev/null
}

kept_status() {
    while command_goes_on; do :; done
    return "$(cat "$FLAMELINT_WORK/status" 2>/dev/null || echo 1)"
}

# Usage: spy NUMBER ARGUMENT...
# Each call writes a file of its own. py-spy's remarks go to a log, so the command's output must go round by 3.
spy() {
    file=$FLAMELINT_OUT/profile-$1.json log=$FLAMELINT_WORK/log-$1
    shift
    py-spy record --idle --subprocesses --rate 250 --format speedscope --output "$file" "$@" 3>&2 >"$log" 2>&1
    status=$?
    case $(cat "$log") in *"Samples: 0 "*) rm -f "$file" ;; esac
    return $status
}

# py-spy ends, and kills the process that it started, as soon as no Python is running: after the first step of a script,
# or when the set-up takes over a second. So it is given a spare shell to kill, and is attached again for what follows.
run() {
    spy 1 -- sh -c 'trap : INT; exec >&3 2>&3 3>&-; "$@"; exit' sh sh -c "$KEEP_STATUS" sh "$@"
    part=1
    while command_goes_on && was_not_interrupted; do
        if ! cure=$(check_may_trace py-spy "$keeper"); then
            echo "flamelint: the rest of the command is not recorded, since $cure" >&2
            break
        fi
        part=$((part + 1))
        spy $part --pid "$keeper"
        case $(cat "$FLAMELINT_WORK/log-$part") in *[Pp]ermission* | *"not permitted"*)
            echo "flamelint: the rest of the command is not recorded, since py-spy may not attach to it; try sudo" >&2
            break
            ;;
        esac
    done
    [ -n "$keeper" ] || cat "$FLAMELINT_WORK/log-1" >&2
    kept_status || return
    set -- "$FLAMELINT_OUT"/*
    [ -e "$1" ] || head -n 1 "$FLAMELINT_WORK/log-1" >&2
}

attach() {
    spy 1 --pid "$FLAMELINT_PID" --duration "$FLAMELINT_SECONDS" && return
    cat "$FLAMELINT_WORK/log-1" >&2
    return 1
}
