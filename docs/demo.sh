#!/bin/sh
# Two clones write offline and sync through an ordinary git remote. Then an agent is told,
# and stopped.
set -eu
demo=$(mktemp -d)
trap 'rm -rf "$demo"' EXIT
cd "$demo"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE NXM_ACTOR NXS_ACTOR XDG_DATA_HOME XDG_CACHE_HOME
export HOME="$demo" XDG_CONFIG_HOME="$demo" GIT_CONFIG_NOSYSTEM=1

say() { printf '\n# %s\n' "$1"; }
as() {
    printf '%s$ %s\n' "$1" "$2"
    (cd "$1" && eval "$2")
}
# Sends Bob's hook an event as Claude Code would, and prints what the model would be given.
agent() {
    printf '{"session_id": "demo", %s}' "$2" | (cd bob && nxs-hook claude "$1") |
        python3 -c 'import json, sys; said = json.load(sys.stdin)["hookSpecificOutput"]
print(said.get("additionalContext") or said["permissionDecisionReason"])'
}
clone() { git clone -q -c "user.name=$1" -c "user.email=$1@example.com" remote.git "$1"; }

git init -q --bare -b main remote.git
clone alice 2> /dev/null
mkdir -p alice/src/pay && echo "def charge(): ..." > alice/src/pay/charge.py

say "Alice starts the store, and Bob joins it."
as alice 'nxs init --quiet'
as alice 'nxm remember "Uploads are capped at 20 MB." --key uploads --introduction "uploads stop at 20 MB"'
as alice 'git add -A && git commit -qm "Use nxs" && git push -q origin HEAD:main && nxs sync'
clone bob
as bob 'nxs init --quiet'
as bob 'nxm memories'

say "Offline, both add a memory, and both change the same one."
as alice 'nxm remember "Reuse the idempotency key, or the customer pays twice." --key retries --category rules --applies "src/pay/**" --introduction "a retried charge must keep its idempotency key"'
as alice 'nxm remember "Uploads are capped at 50 MB." --key uploads --introduction "uploads stop at 50 MB"'
as bob 'nxm remember "Background jobs go through Redis." --key jobs --category architecture --introduction "jobs go through Redis"'
as bob 'nxm classify uploads --category architecture'

say "They sync. Alice's text and Bob's category both hold."
as alice 'nxs sync'
as bob 'nxs sync'
as alice 'nxs sync'
as bob 'nxm recall uploads'

cmp alice/NEXUS_MEMORY.md bob/NEXUS_MEMORY.md
test "$(nxm -C alice memories --json)" = "$(nxm -C bob memories --json)"
say "Both clones hold the same memories and the same NEXUS_MEMORY.md."

say "Bob sets his agent up. When it starts, it is told:"
as bob 'nxs setup claude > /dev/null'
agent start '"source": "startup"'

say "It opens src/pay/charge.py, and gets what Alice learned there:"
agent file '"tool_name": "Read", "tool_input": {"file_path": "src/pay/charge.py"}'

say "Alice adds a rule with a guard. Bob's agent tries to force a push, and is stopped:"
as alice 'nxm remember "Others build on main. Use --force-with-lease, on your own branch." --key force-push --category rules --introduction "never force-push" --forbid-command "git push --force"'
as alice 'nxs sync'
as bob 'nxs sync'
echo 'agent$ cd src && git push origin main --force'
agent tool '"tool_name": "Bash", "tool_input": {"command": "cd src && git push origin main --force"}'

say "Once there are more memories than a start can show, a task picks among them:"
as bob 'nxm context "customers are charged twice after a timeout"'
