#!/bin/bash
# Shows that the comparison can fail: breaks the scheduler in a scratch copy of the source, in one
# way at a time, and expects the conformance run to notice each.
set -euo pipefail

count=${COUNT:-2000}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -a Makefile schema.sql include sim "$scratch"
# Only what a mutation touches is compiled again.
if [ -d build/release ]; then
    mkdir "$scratch/build"
    cp -a build/{release,embedded,preload} "$scratch/build"
    cp -a .local.mk "$scratch" 2>/dev/null || true
fi
cd "$scratch"
survivors=0

# mutate DESCRIPTION RUNTIME FILE OLD NEW
mutate() {
    local file=sim/$3 source summary
    source=$(<"$file")
    if [[ $source != *"$4"* ]]; then
        echo "$file no longer has: $4" >&2
        exit 2
    fi
    printf '%s\n' "${source/"$4"/"$5"}" >"$file"
    make --silent build/conformance >/dev/null
    summary=$(build/conformance --runtime "$2" --count "$count" --show 0 | grep -o '[0-9]* differ' || true)
    if [[ $summary == [1-9]* ]]; then
        echo "caught: $1 ($summary of $count on $2)"
    else
        echo "NOT CAUGHT: $1"
        survivors=$((survivors + 1))
    fi
    printf '%s\n' "$source" >"$file"
}

# With a mismatch to begin with, every mutation would seem to be caught.
make --silent build/conformance >/dev/null
for runtime in cpython-3.13 micropython; do
    build/conformance --runtime $runtime --count "$count" --show 0
done

mutate "every other timer is a nanosecond late" cpython-3.13 vm/core/time/wheel.c \
    'node->deadline = deadline;' 'node->deadline = deadline += (Instant)(link / sizeof *node % 2);'
mutate "a timeout takes any cancel for its own" cpython-3.13 runtime/cpython/timeout.c \
    '<= timeout->cancelling' '<= timeout->cancelling + 9'
mutate "a cancel that cannot be handed on is forgotten" cpython-3.13 runtime/cpython/task.c \
    'flags |= TASK_MUST_CANCEL' 'flags |= 0'
mutate "a TaskGroup keeps the cancel that it sent, as on 3.12" cpython-3.13 \
    runtime/cpython/task_group.c 'if (behaves(machine, GROUP_UNCANCELS_AFTER_WAITING))' 'if (false)'
mutate "a cancel is not handed down to the awaited task" micropython runtime/micropython/task.c \
    'task = hand_down(machine, task, &cancel);' 'if (task->data == DATA_TASK) return VALUE_TRUE;
    task = hand_down(machine, task, &cancel);'
mutate "a cancel lets a sleeping task sleep on" micropython \
    runtime/micropython/task.c 'task->data >= DATA_LINE || task->task.waitable.timer' 'task->data >= DATA_LINE'
mutate "a cancelled gather leaves its children running" micropython runtime/micropython/gather.c \
    'if (cancelled_by != NONE &&' 'if (false &&'
mutate "flags wake in order of waiting" micropython runtime/micropython/poller.c \
    'slot_holding(machine, loop->polled, 0)' 'vector_length(machine, loop->polled)'

exit $((survivors > 0))
