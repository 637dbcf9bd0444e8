#!/bin/sh
# Installed by nxs. Runs one hook's step. Starting Python takes many times as long as a commit, so
# it first looks whether there can be anything to do.
own=${GIT_DIR:-.git}/nxs
document=NEXUS_MEMORY.md

# The last pre-commit step has left a pattern for the states that need none, and the fetched logs.
commit_needs_nothing() {
    for file in "$document" .nxs/config.toml .nxs/changes .gitignore "${0%/*}/../config"; do
        [ ! -e "$file" ] || [ "$own/settled" -nt "$file" ] || return
    done
    [ -f "$document" ] && [ -r "$own/settled" ] || return
    { read -r pattern && read -r joined; } < "$own/settled" || return
    state=
    for word in $(git rev-parse --revs-only --not '--glob=refs/nxs-remotes/*/log' --not \
        refs/nxs/log ":0:$document" "HEAD:$document" --symbolic-full-name HEAD 2>/dev/null); do
        case $word in
        ^*) case $joined in *"${word#^}"*) ;; *) return 1 ;; esac ;;
        *) state=$state:$word ;;
        esac
    done
    case $state in $pattern) ;; *) return 1 ;; esac
}

# The remote had our log at the last sync, and still has just that. Without a terminal nothing can
# ask for a password, and a remote that stalls is left to the step, which knows how to say so.
push_needs_nothing() {
    tip=$(git rev-parse -q --verify refs/nxs/log) || return
    case $(git rev-parse "--glob=refs/nxs-remotes/$1/*") in *"$tip"*) ;; *) return 1 ;; esac
    [ "$(git remote get-url -- "$1")" = "$(git remote get-url --push --all -- "$1")" ] || return
    listed=$(GIT_TERMINAL_PROMPT=0 GIT_ASKPASS= SSH_ASKPASS_REQUIRE=never GCM_INTERACTIVE=never \
        setsid timeout 5 git ls-remote -- "$1" refs/nxs/log refs/heads/nxs/log refs/notes/nxs) || return
    set -- $listed
    [ "$1 $2 $#" = "$tip refs/heads/nxs/log 2" ] && return
    notes=$(git rev-parse -q --verify refs/notes/nxs)
    [ "$*" = "${notes:+$notes refs/notes/nxs }$tip refs/nxs/log" ]
}

# No text is withheld here, or no commit that is yet to be pushed changes a file that could hold one.
push_is_harmless() {
    withheld=${0%/*}/../nxs-kept/withheld
    [ -f "$withheld/withdrawn.json" ] || [ -f "$withheld/code-commits.json" ] || return 0
    found=$(git rev-list -1 --full-history '--exclude=refs/nxs*' '--exclude=refs/notes/*' --all \
        --not --remotes -- "$document" .nxs/approved.json .nxs/changes) && [ -z "$found" ]
}

commit_has_change_file() {
    [ -d .nxs/changes ] && [ -n "$(git diff-tree -r --name-only HEAD -- .nxs/changes)" ]
}

# A pull that names a branch fetches nothing else.
pull_left_the_log_out() {
    case $GIT_REFLOG_ACTION in pull*) ;; *) return 1 ;; esac
    ! grep -q "nxs/log'" "$(git rev-parse --git-path FETCH_HEAD)" 2>/dev/null
}

case $1:$# in
pre-commit:1)
    commit_needs_nothing && exit 0
    # `git commit PATH` has an index of its own. Only then has the post-commit step any work.
    case $GIT_INDEX_FILE in *next-index-*) mkdir -p "$own" && touch "$own/partial-commit" ;; esac
    ;;
post-commit:*)
    [ -f "$own/partial-commit" ] || commit_has_change_file || exit 0
    rm -f "$own/partial-commit"
    ;;
post-merge:* | post-rewrite:*) pull_left_the_log_out || exit 0 ;;
pre-push:[123])
    if [ "${0##*/}" = guard ] || [ "$(git config nxs.sync)" = false ]; then
        push_is_harmless && exit 0
        set -- "$@" --check
    else
        push_is_harmless && push_needs_nothing "$2" </dev/null 2>/dev/null && exit 0
    fi
    ;;
esac

# The program is looked for also beyond the bare PATH of a GUI client.
for nxs in "$(command -v nxs)" "$(git config --local nxs.program)" "$HOME/.local/bin/nxs"; do
    [ -x "$nxs" ] || continue
    "$nxs" hooks run "$@"
    status=$?
    # Only a check that finds drift or a withdrawn text says 3. No other failure may stop git.
    [ $status -eq 3 ] && exit 1
    [ $status -eq 0 ] && exit 0
    # These two mean that this copy cannot start, as in a deleted virtual environment.
    [ $status -eq 126 ] || [ $status -eq 127 ] || break
done
[ "$1" = merge-driver ] && exec git merge-file "$3" "$2" "$4"
exit 0
