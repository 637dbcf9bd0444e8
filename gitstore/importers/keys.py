"""The keys of imported memories: ones that can be typed, and that stay from import to import."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from gitstore.log import Db, Log, stored_entity
from gitstore.log.ops import Op
from gitstore.memory import MODULE

from .source import Candidate, Reading, origins

# What is drawn as an emoji or not at all, though Unicode counts it as a letter or a mark.
_PICTURED = re.compile(
    "[^\0-\x7f]\ufe0f|[\u2139\u034f\u115f\u1160\u3164\uffa0\u180b-\u180f\u20d0-\u20ff"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_PATTERNS_LINE = re.compile(r"\n\nApplies to: .*")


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


def free(stem: str, is_taken: Callable[[str], object], tried: Counter[str] | None = None) -> str:
    """`stem`, or else the first of stem-2, stem-3 and so on that is not taken.

    `tried` keeps how far each stem is numbered, so that many equal stems do not start over.
    """
    tried = Counter() if tried is None else tried
    while True:
        tried[stem] += 1
        key = stem if tried[stem] == 1 else f"{stem}-{tried[stem]}"
        if not is_taken(key):
            return key


def reuse_keys(log: Log, reading: Reading) -> None:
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
            reading.candidates = _placed(reading, unsure, log.history(MODULE, known))


def _stored_form(candidate: Candidate, ops: Iterable[Op], *, is_copy: bool) -> str | None:
    """The candidate's text as these ops wrote it, which may be with its patterns on a last line.

    That line must still be true, unless the candidate is another tool's copy of the rule.
    """
    body, applies = candidate.values["body"], candidate.values.get("applies")
    for op in ops:
        text = op.set.get("body")
        if not isinstance(text, str) or not text.startswith(body):
            continue
        same_patterns = is_copy or op.set.get("applies", applies) == applies
        if text == body or (same_patterns and _PATTERNS_LINE.fullmatch(text, len(body))):
            return text
    return None


def _placed(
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
        for key in (c.key, *c.aliases, *c.namesakes):
            # Teams that use several tools keep a copy of each rule for each.
            text = _stored_form(c, past.get(key, ()), is_copy=is_foreign(c, key))
            if text is not None and key not in taken:
                take(c, [key])
                c.values["body"] = text
                break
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
