"""The two scripts that a hook's line falls back on. They need nothing but sh, sed, tr and git."""

from gitstore.memory.document import FIRST_KEYS, INDEX_SCRIPT, NAME

from .pieces import Script


def _proof_against_crlf(script: str) -> str:
    """A checkout with autocrlf ends each line with a CR, which a comment sign swallows."""
    return "".join(f"{line} #\n" for line in script.strip("\n").split("\n"))


INDEX = Script(
    INDEX_SCRIPT,
    "fallback script",
    _proof_against_crlf(rf"""
# Written by `nxs setup`. Prints the index of {NAME}, within the budget of a session start.
export LC_ALL=C
root=${{0%/*}}/..
asks() {{ [ -n "$(sed -n '/^[^#]*required[[:space:]]*=[[:space:]]*true/p')" ]; }}
document() {{ cat "$root/{NAME}" 2>/dev/null; }}
# Under review only the default branch's document is approved.
heads=$(git -C "$root" for-each-ref --format='%(refname)' 'refs/remotes/*/HEAD' 2>/dev/null)
for trunk in ${{heads:-origin/main origin/master origin/trunk origin/develop}} ''; do
    [ -n "$trunk" ] && git -C "$root" show "$trunk:.nxs/config.toml" 2>/dev/null | asks && break
done
if [ -n "$trunk" ] || [ -f "$root/.nxs/approved.json" ] || asks < "$root/.nxs/config.toml"; then
    document() {{ [ -z "$trunk" ] || git -C "$root" show "$trunk:{NAME}" 2>/dev/null; }}
fi 2>/dev/null
[ -n "$(document | sed 1q)" ] || exit 0
setting='s/^[[:space:]]*\(prime\.\)\{{0,1\}}budget[[:space:]]*=[[:space:]]*\([0-9_]*\).*/\2/p'
budget=$(sed -n "$setting" "$root/.nxs/config.toml" 2>/dev/null | tr -dc 0-9)
room=$((${{budget:-9216}} - 170 - ${{1:-0}}))
more=0
rules=" $(sed '/^#/d' "$root/{FIRST_KEYS}" 2>/dev/null | tr '\r\n' '  ') "
printf '# Project memory\n\nThe full text of each line is under its key in {NAME}.\n\n'
for turn in rules others; do
    document | sed -n -e '/^## Full text/q' -e "s/^- /$turn - /p"
done | tr -d '\000-\010\013-\037' | {{
    while read -r turn line; do
        key=${{line#- \*\*}}
        case $rules in *" ${{key%%\*\**}} "*) kind=rules ;; *) kind=others ;; esac
        [ $kind = $turn ] || continue
        if [ ${{#line}} -lt $room ]; then
            printf '%s\n' "$line"
            room=$((room - ${{#line}} - 1))
        else
            more=$((more + 1))
        fi
    done
    [ $more -eq 0 ] || printf '\n%s more did not fit here; they are in that file.\n' $more
}}
"""),
)

# The forms are those of `delivery/replies.py`.
FINDER = Script(
    ".nxs/hook.sh",
    "hook script",
    _proof_against_crlf(r"""
# Written by `nxs setup`. For a host on whose PATH there is no `nxs-hook HOST EVENT`.
program=$(git config --local nxs.program 2>/dev/null)
for folder in "${program%[/\\]*}" "$HOME/.local/bin"; do
    [ -x "$folder/nxs-hook" ] && "$folder/nxs-hook" "$@" 2>/dev/null && exit 0
done
case $2 in start) event=SessionStart ;; subagent) event=SubagentStart ;; *) exit 0 ;; esac
export LC_ALL=C
tab=$(printf '\t')
trouble="nxs is not on PATH, so no guard is active; install it and run \`nxs setup $1\`"
text=$(sh "${0%/*}/index.sh" $((${#trouble} + 2)) |
    sed -e 's/[\\"]/\\&/g' -e "s/$tab/\\\\t/g" -e 's/$/\\n/' | tr -d '\n')
text="\"$text\\n$trouble\\n\""
said="\"hookSpecificOutput\":{\"hookEventName\":\"$event\",\"additionalContext\":$text}"
case $1 in
cursor) said="\"additional_context\":$text" ;;
copilot) said="$said,\"additionalContext\":$text,\"systemMessage\":\"$trouble\"" ;;
*) said="$said,\"systemMessage\":\"$trouble\"" ;;
esac
printf '{%s}\n' "$said"
"""),
)

SCRIPTS = (INDEX, FINDER)
