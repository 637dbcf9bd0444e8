"""The shell scripts that a session start falls back on. They need no nxs."""

from gitstore.memory.document import NAME

from .textpieces import Script


def _proof_against_crlf(script: str) -> str:
    """A checkout with autocrlf ends each line with a CR, which a comment sign swallows."""
    return "".join(f"{line} #\n" for line in script.strip("\n").split("\n"))


INDEX = Script(
    ".nxs/index.sh",
    "fallback script",
    _proof_against_crlf(rf"""
# Written by `nxs setup`. Prints the index of {NAME}, within the budget of a session start.
export LC_ALL=C
here=${{0%/*}}
[ -f "$here/../{NAME}" ] || exit 0
setting='s/^[[:space:]]*\(prime\.\)\{{0,1\}}budget[[:space:]]*=[[:space:]]*\([0-9_]*\).*/\2/p'
budget=$(sed -n "$setting" "$here/config.toml" 2>/dev/null | tr -dc 0-9)
room=$((${{budget:-9216}} - 170))
more=0
printf '# Project memory\n\nThe full text of each line is under its key in {NAME}.\n\n'
sed -n -e '/^## Full text/q' -e '/^- /p' "$here/../{NAME}" | tr -d '\000-\010\013-\037' | {{
    while IFS= read -r line; do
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

_ESCAPE = (
    r"tr -d '\000-\010\013-\037' | "
    r"""sed -e 's/[\\"]/\\&/g' -e "s/$tab/\\\\t/g" -e 's/$/\\n/' | tr -d '\n'"""
)
_OPENING = r"""# Written by `nxs setup`. Wraps stdin in the JSON of a session-start hook.
export LC_ALL=C
tab=$(printf '\t')
"""


def json_filter(folder: str, form: str) -> Script:
    """For a host that reads only JSON from a hook. In `form`, TEXT stands for a JSON string."""
    texts = " ".join('"$text"' for _ in range(form.count("TEXT")))
    pattern = form.replace("TEXT", '"%s"')
    script = f"{_OPENING}text=$({_ESCAPE})\nprintf '{pattern}\\n' {texts}\n"
    file = f"{folder}/hooks/nxs-json.sh"
    return Script(file, "hook script", _proof_against_crlf(script))
