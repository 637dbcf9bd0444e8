"""Saying that something may be worth keeping, at most three times in a conversation."""

from itertools import combinations

from gitstore import config
from gitstore.base.errors import NxsError
from gitstore.log import Db, stored_text
from gitstore.memory import MODULE
from gitstore.memory.retrieval import index, scoring
from gitstore.memory.retrieval.matching import Shown, under_keys
from gitstore.memory.snapshot import Snapshot

from . import lessons

# A text with more words than this for each of the sentence's holds them together by chance.
_OTHERS_PER_WORD = 4


def are_on(snapshot: Snapshot) -> bool:
    try:
        return config.load(snapshot.repo, snapshot.log.warn).capture_hints
    except NxsError:  # The start has said so.
        return True


def for_prompt(snapshot: Snapshot, prompt: str) -> tuple[str, list[Shown]]:
    """The hint; or in its place the memory that says it already."""
    if not (sentence := lessons.teaches(prompt)) or not are_on(snapshot):
        return "", []
    key = index.read(snapshot, lambda db: _saying(db, [*lessons.gist(sentence)][:12]))
    return ("", under_keys(snapshot, [key], snapshot.repo)) if key else (lessons.FROM_THE_USER, [])


def _saying(db: Db, terms: list[str]) -> str | None:
    """It has all the words, or of four and more all but one, and not many others."""
    if not terms:
        return None
    choices = [terms] if len(terms) < 4 else [*combinations(terms, len(terms) - 1)]
    match = " OR ".join(f"({' AND '.join(scoring.any_of([t]) for t in each)})" for each in choices)
    for column in ("introduction", "body"):
        for entry, _ in scoring.ranked(db, f"{column} : ({match})", 5):
            text = stored_text(db, MODULE, entry.key, column) or ""
            if _is_mainly_about(text, terms):
                return entry.key
    return None


def _is_mainly_about(text: str, terms: list[str]) -> bool:
    """A text is short, and says it first. The index has matched the words' endings."""
    if len(lessons.gist(text)) > _OTHERS_PER_WORD * (len(terms) + 1):
        return False
    first = {term[:4] for term in lessons.gist(text.partition(". ")[0])}
    return 2 * sum(term[:4] in first for term in terms) > len(terms)
