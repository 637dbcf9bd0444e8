#!/bin/sh
# Runs a command with its temporary files in memory, where thousands of repositories are a fifth
# quicker to make. They need room there, and leave to run programs. A TMPDIR that is set is kept.
room=$(df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 { print $4 }')
if [ -n "${TMPDIR:-}" ] || [ "${room:-0}" -lt 4000000 ] || grep -qs ' /dev/shm .*noexec' /proc/mounts; then
    exec "$@"
fi
TMPDIR=$(mktemp -d /dev/shm/nxs.XXXX) || exit
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
trap 'exit 130' INT TERM
"$@"
