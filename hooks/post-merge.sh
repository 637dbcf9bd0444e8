#!/bin/sh
# Installed by nxs; `nxs hooks uninstall` puts back what was here.
common=${0%/*}/..
[ -f "$common/nxs-hooks/run" ] || common=$(git rev-parse --git-common-dir)
if [ -x "$common/hooks.before-nxs/post-merge" ]; then
    "$common/hooks.before-nxs/post-merge" "$@" || :
fi
[ ! -f "$common/nxs-hooks/run" ] || sh "$common/nxs-hooks/run" post-merge
# End of nxs. Lines added below are kept.
