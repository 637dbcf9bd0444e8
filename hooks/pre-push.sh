#!/bin/sh
# Installed by nxs; `nxs hooks uninstall` puts back what was here.
common=${0%/*}/..
[ -f "$common/nxs-hooks/run" ] || common=$(git rev-parse --git-common-dir)
# Each step needs the list of refs, and so do lines added below. The dot keeps its last newline.
refs=$(cat; echo .)
if [ -x "$common/hooks.before-nxs/pre-push" ]; then
    printf %s "${refs%.}" | "$common/hooks.before-nxs/pre-push" "$@" || exit
fi
run=$common/nxs-hooks/run
[ -f "$run" ] || run=$common/nxs-hooks/guard
[ ! -f "$run" ] || printf %s "${refs%.}" | sh "$run" pre-push "$@" || exit
[ "$refs" = . ] || exec <<END
${refs%?.}
END
# End of nxs. Lines added below are kept.
