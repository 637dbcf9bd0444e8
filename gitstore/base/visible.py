"""Stored text as agents and lists get it: whatever could hide or forge something is spelled out."""

import re

_FLAG_TAGS = ("".join(chr(0xE0000 + ord(c)) for c in code) for code in ("gbeng", "gbsct", "gbwls"))
_HIDDEN = (
    # These three flags are the only emoji that are made with tag characters.
    f"(\U0001f3f4(?:{'|'.join(_FLAG_TAGS)})\U000e007f)"
    # Controls other than tab and newline, marks that reorder a line, and invisible characters.
    "|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2061-\u206f\U000e0000-\U000e007f]"
    # One variation selector picks a glyph; a run of them can only carry data.
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2,}"
)


def visible(text: str) -> str:
    """Tabs, newlines, emoji and right-to-left scripts stay as they are."""
    # Of what is hidden, only variation selectors count as printable.
    if text.replace("\n", "").isprintable() and (text.isascii() or max(text) < "\ufe00"):
        return text
    return re.sub(_HIDDEN, lambda found: found[1] or ascii(found[0])[1:-1], text)


def visible_line(text: str) -> str:
    """For a value that must not start a line of its own, such as a peer's name."""
    return visible(text).replace("\n", "\\n")
