"""The keys of imported memories: ones that can be typed, and that stay from import to import."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from gitstore.log import Db, Log, stored_entity
from gitstore.log.ops import Op
from gitstore.memory import MODULE

from .source import APPLIES_LINE, Candidate, Reading, origins

# What is drawn as an emoji or not at all, though Unicode counts it as a letter or a mark.
_PICTURED = re.compile(
    "[^\0-\x7f]\ufe0f|[\u2139\u034f\u115f\u1160\u3164\uffa0\u180b-\u180f\u20d0-\u20ff"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)


def typeable(name: str, keep: str = "._") -> str:
    """Its letters, digits and `keep`, with '-' for each run of anything else. May be empty."""
    kept = ["-"]
    for char in _PICTURED.sub("-", name[:150]):
        kind = unicodedata.category(char)
        if kind[0] == "L" or kind in ("Nd", "Nl"):
            kept += filter(str.isalnum, unicodedata.normalize("NFKC", char))
        elif char in keep or (kind[0] == "M" and kept[-1] != "-"):
            kept.append(char)
        elif kept[-1:] != ["-"]:
            kept.append("-")
    return unicodedata.normalize("NFC", "".join(kept))[:150].strip("-")


def slug(title: str) -> str:
    """For a heading or a title: in lower case, and without the targets of its links."""
    return typeable(re.sub(r"\]\([^()]*+\)", "", title[:400]), keep="").lower()[:80].strip("-")


def free(key: str, is_taken: Callable[[str], object]) -> str:
    """`key`, or else the first of key-2, key-3 and so on that is not taken."""
    found, number = key, 1
    while is_taken(found):
        number += 1
        found = f"{key}-{number}"
    return found


def settle(log: Log, reading: Reading) -> None:
    """Move each candidate to the key that an earlier import gave it, and off another tool's."""
    movable = [c for c in reading.candidates.values() if c.aliases or c.namesakes]

    def look(db: Db) -> tuple[list[Candidate], set[str]]:
        """Those that the store lacks under their own key, and which of their keys it knows."""
        unsure = []
        known: set[str] = set()
        for c in movable:
            stored = stored_entity(db, MODULE, c.key)
            if not stored or stored.value("body") != c.values["body"]:
                unsure.append(c)
                options = (c.key, *c.aliases, *c.namesakes)
                known |= {key for key in options if stored_entity(db, MODULE, key)}
        return unsure, known

    if movable:
        unsure, known = log.query(look, missing_ok=True)
        if known:
            reading.candidates = _settled(reading, unsure, log.history(MODULE, known))


def _rule_in(text: str) -> str:
    rule, line, patterns = text.rpartition(APPLIES_LINE)
    return rule if line and "\n" not in patterns else text


def _settled(
    reading: Reading, unsure: list[Candidate], past: dict[str, list[Op]]
) -> dict[str, Candidate]:
    chosen: dict[str, str] = {}
    taken = reading.candidates.keys() - {candidate.key for candidate in unsure}

    def take(candidate: Candidate, options: Sequence[str]) -> None:
        key = next((key for key in options if key not in taken), None)
        if key and candidate.key not in chosen:
            chosen[candidate.key] = key
            taken.add(key)

    def is_foreign(candidate: Candidate, key: str) -> bool:
        found = origins(past.get(key, ()))
        return bool(found) and reading.origin(candidate) not in found

    for c in unsure:
        options = (c.key, *c.aliases, *c.namesakes)
        body = c.values["body"]
        if is_foreign(c, c.key):  # Teams that use several tools keep a copy of each rule for each.
            texts = (op.set.get("body") for op in past[c.key])
            copies = (t for t in texts if isinstance(t, str) and _rule_in(t) == _rule_in(body))
            body = c.values["body"] = next(copies, body)
        take(c, [k for k in options if any(op.set.get("body") == body for op in past.get(k, ()))])
    for c in unsure:
        imported = (
            key
            for key in (c.key, *c.aliases)
            if any(op.verb.startswith("import") for op in past.get(key, ()))
            and (key == c.key or key not in reading.candidates)
        )
        take(c, [key for key in imported if not is_foreign(c, key)])
    for c in unsure:
        take(c, [] if is_foreign(c, c.key) else [c.key])
    for c in unsure:
        take(c, [free(reading.spare_key(c.key), taken.__contains__)])
    moved = (c._replace(key=chosen.get(key, key)) for key, c in reading.candidates.items())
    return {candidate.key: candidate for candidate in moved}
