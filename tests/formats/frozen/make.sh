#!/bin/sh
# make.sh BIN SCENE NAME: how NAME.tar.xz and NAME.json were made, by the release installed in BIN.
set -eu
bin=$1 scene=$2 out=$PWD/$3
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
[ -n "${BARE:-}" ] || { rmdir "$root"; exec env -i BARE=1 PATH="$bin:/usr/bin:/bin" sh "$0" "$@"; }
export HOME="$root/home" LANG=C.UTF-8 NXS_NOW=2026-06-20T10:00:00Z NXS_PAIR_MASTER_MODE=auto
export GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_DATE=$NXS_NOW GIT_COMMITTER_DATE=$NXS_NOW
mkdir "$HOME"
cd "$root"
git config --global user.name alice
git config --global user.email alice@example.com
git init -q --template= --bare -b main remote.git
git init -q --template= -b main alice
cd alice
git remote add origin ../remote.git
echo "a project" > README
git add README && git commit -qm first && git push -qu origin main
GIT_COMMITTER_NAME=alice GIT_COMMITTER_EMAIL=alice@example.com git remote set-head origin main

remember() {
    key=$1 text=$2
    shift 2
    nxm remember "$text" --key "$key" --introduction "about $key" "$@"
}
share() {
    nxs sync && git add -A && git commit -qm "Use nxs" && git push -q
}
# Keeps what each command prints, as one JSON object.
record() {
    for command; do
        printf '"%s": %s\n' "$command" "$($command --json)"
    done | paste -sd, | sed 's/.*/{&}/' | python -m json.tool --no-ensure-ascii --indent 1 > "$out.json"
}

project() {
    nxs init --sync-ref branch
    sed -i 's/9216/4096/' .nxs/config.toml
    remember rule "$(printf 'Größe\n\n## 単位\n```\ncode')" --category rules --about README
    remember fact "Deploys go out on Monday."
    remember gone "Cron runs nightly."
    nxf create --title Paging
    nxc send "Is the export paged?" --to bob

    store=$(nxs pair init demo --json | python -c 'import json; print(json.loads(input())["store"])')
    nxs pair new-plan demo paging
    nxs pair new-brief demo paging
    sed -i 's/{{[^}]*}}/filled/g' "$store"/plans/*.md "$store"/briefs/*.md
    echo "status: done" > "$store/reports/002-paging.md"
    echo "Next: paging." > "$store/session-handoff.md"
    nxs pair log demo review accept "it pages" "the report" merged
    nxs pair archive demo
    nxs sync
    nxm forget gone
    share
    record "nxm export" "nxm history gone" "nxf list" "nxc threads"
}

personal() {
    nxs init
    remember team "For everyone."
    remember mine "My sandbox is number 7." --personal
    remember mine "My sandbox is number 8." --personal
    remember everywhere "I like short answers." --personal --scope global
    share
    record "nxm memories --personal" "nxm history mine --personal"
}

unfinished() {
    nxs init
    remember approved "The approved text."
    nxs init --review
    share
    remember waiting "A text that waits for review."
    printf 'two\nlines\n\nA long piece of work.\n' > "$HOME/typed"
    GIT_EDITOR="cp $HOME/typed" nxm edit approved && exit 1
    rm "$HOME/typed"
    remember db "Use postgres://app:s3cr3t-Pa55@db/app." --allow-secret
    nxs prime
    # The erasure dies just after it has moved the log.
    python -c 'if True:
        import os, gitstore.log.sweeping
        gitstore.log.sweeping._sweep = lambda *_: os._exit(0)
        gitstore.Workspace.open().erase("db")'
    test -f .git/nxs/erasing.json
}

$scene
cd "$root"
rm home/.gitconfig
# A replica's file also names its machine and inode, which no copy shares.
find . -name replica -type f -exec sed -i 's/ .*/ []/' {} +
grep -rlIF "$root" . | xargs -r sed -i "s|$root|@ROOT@|g"
if grep -rlF -e "$root" -e "$bin" .; then exit 1; fi
tar --sort=name --owner=0 --group=0 --numeric-owner --mtime="$NXS_NOW" -cJf "$out.tar.xz" *
