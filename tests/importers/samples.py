"""Sources in the forms that users have, and ways to spell and to garble them."""

import codecs
import json

from hypothesis import strategies as st

TOKEN = "ghp_" + "a1B2" * 9

CLAUDE = {
    "MEMORY.md": "# Index\n\n"
    "- [Queue](queue.md) — jobs run on the slow queue\n"
    "- [Cache](feedback_cache.md) — the description wins over this\n"
    "- [Lost](lost.md) — no such file\n"
    "- [Up](../notes.md) — outside\n",
    "feedback_cache.md": "---\nname: Feedback: mind the cache\n"
    "description: Cache: flush it after a deploy\ntype: feedback\n---\n\nFlush, then warm.\n",
    "project_release.md": "---\nname: release-done\ndescription: 2.1 is out, #7 and #8 fixed\n"
    "metadata:\n  name: decoy\n  description: decoy\n---\n\nShipped.\n\n---\n\nSee [[queue]].\n",
    "queue.md": "# Queue\n\nJobs run on the slow queue.\n",
    "prices.md": "---\nname: 'preise'\ndescription: >-\n  Preise stehen\n  in Öre\n---\n"
    "Öre。単価。\n",
}
CLAUDE_MEMORIES = {
    "queue": ("jobs run on the slow queue", "# Queue\n\nJobs run on the slow queue."),
    "feedback_cache": ("Cache: flush it after a deploy", "Flush, then warm."),
    "preise": ("Preise stehen in Öre", "Öre。単価。"),
    "release-done": ("2.1 is out, #7 and #8 fixed", "Shipped.\n\n---\n\nSee [[queue]]."),
}
CURSOR = {
    "web/type script.mdc": "---\ndescription: No implicit any\nglobs: **/*.{ts,tsx}, *.mts\n"
    "alwaysApply: false\n---\nDeclare every type.\n",
    "blank.mdc": "---\ndescription:\nglobs:\n---\nName things well.\n",
    "plain.mdc": "Avoid globals.\n",
}
CURSOR_MEMORIES = {
    "blank": (None, "Name things well."),
    "plain": (None, "Avoid globals."),
    "type-script": ("No implicit any", "Declare every type."),
}
BEADS_ISSUES = (
    '{"_schema":"beads-jsonl/1"}\n'
    '{"_type":"issue","id":"shop-1","title":"Add a cart","status":"open"}\n'
    '{"id":"shop-2","title":"Empty the cart","status":"open"}\n\n'
)
BEADS = BEADS_ISSUES + '{"_type":"memory","key":"cart size","value":"at most \\u003c 9\\nitems"}\n'

SPELLINGS = {
    "plain": str.encode,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "blank-lines": lambda text: f"\n\n{text}\n\n".encode(),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
}


def write_all(clone, folder, files, spell=str.encode):
    for name, text in files.items():
        clone.write(f"{folder}/{name}", spell(text))
    return folder


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def stored(clone):
    return {m.key: (m.introduction, m.body) for m in clone.ws.memory.list(ordered=True)}


def soup(*fragments, max_size=25):
    """Text made of a format's own marks, with any other characters between them."""
    other = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=3)
    marks = st.sampled_from(fragments)
    return st.lists(marks | marks.map(lambda mark: f"\n{mark}") | other, max_size=max_size).map(
        "".join
    )
