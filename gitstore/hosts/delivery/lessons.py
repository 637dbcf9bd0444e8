"""The moments at which there may be something to remember. All pure: the agent judges."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from gitstore.memory.retrieval.ordinary import is_ordinary
from gitstore.memory.retrieval.words import telling_terms

FROM_THE_USER = (
    "The user may just have said something that later sessions should know too.\n"
    "If so, it is kept by `nxm remember 'TEXT' --key KEY --category rules --introduction 'LINE'`, "
    "with `--forbid-command 'WORDS'`, `--forbid-edit GLOB` or `--forbid-text 'TEXT'` where that "
    "can stop the mistake.\n"
)
FROM_A_FAILURE = (
    "This command failed twice in the same way before it passed, and the cause may be worth "
    "keeping.\nIf so, it is kept by `nxm remember 'CAUSE AND CURE' --key KEY --category traps "
    "--introduction 'LINE' --on-error 'WORDS OF THE MESSAGE'`.\n"
)

_SHORT = 600
# Each pattern stands under the words of which it needs one. Compiling all would slow every prompt.
Patterns = dict[str, str]

# These ask for it in so many words, or say that it has been said before.
_ASKING: Patterns = {
    "remember note memorize memorise merk merke": (
        r"^(?:(?:please|and|also|just|ok|bitte|und),? )*(?:remember|note|memori[sz]e|merke?)\b"
        r"(?! when)|\b(?:please remember|make a note|merke? dir)\b"
    ),
    "mind": r"\b(?:keep|bear) (?:\w+ )?in mind\b",
    "now forward time": r"\b(?:from now on|going forward|next time)\b",
    "future": r"\bin (?:the )?future,|\bfor (?:the )?future\b",
    "forget": r"\b(?:don't|do not|never) forget\b",
    "told asked": r"\bi(?:'ve| have)? (?:already |just )?(?:told|asked) you\b",
    "said told": r"\bas i (?:said|told)\b",
    "times record rule": r"\b(?:how many times|for the record|as a rule)\b",
    "keep always": r"\byou (?:keep|always) \w",
    "dran daran vergiss beachte": r"\b(?:denke? d(?:a)?ran|vergiss (?:nicht|nie)|beachte,? dass)\b",
    "jetzt sofort nun zukunft": r"\b(?:ab (?:jetzt|sofort)|von nun an|in zukunft)\b",
    "künftig zukünftig mal": r"\b(?:(?:zu)?künftig|nächste[ns] mal)\b",
    "gesagt oft wieder": r"\b(?:schon (?:\w+ ){0,2}gesagt|wie oft|immer wieder)\b",
}
# These state a rule, where the prompt is little else.
_RULING: Patterns = {
    "never always ever": (
        r"(?:^|[,:;–—-] ?|\b(?:please|we|should|must|and|but) )"
        r"(?:never(?! mind)|always|(?:don't|do not) ever)\b"
    ),
    "we": (
        r"\bwe (?:only |don't |do not |no longer )?"
        r"(?:use|prefer|allow|keep|call|write|put|commit)\b"
    ),
    "repo repository project codebase team": r"\bin this (?:repo|project|codebase|team)",
    "our": r"\bour (?:convention|policy|rule|style)",
    "no nope actually nein": r"^(?:no|nope|actually|nein),? (?:we|wir) \w+ .*\b(?:not|nicht)\b",
    "using": r"\bstop using\b",
    "wrong incorrect right correct true how falsch stimmt": (
        r"\b(?:wrong|incorrect|not (?:right|correct|true|how we \w+(?: \w+)?)|falsch|stimmt nicht)"
        r" ?[,:;–—-] ?(?!try|do it|fix|undo|revert)\S+ \S+ \S+"
    ),
    "niemals nie immer": (
        r"\b(?:niemals|nie wieder)\b"
        r"|(?:^|[,:;] ?|\b(?:bitte|wir) (?:\w+ ){0,3})(?:nie|immer(?! noch))\b"
    ),
    "wir uns": r"\b(?:wir (?:verwenden|(?:be)?nutzen)|(?:verwenden|(?:be)?nutzen) wir|bei uns)\b",
}
# These correct something, and count if they also name it.
_CORRECTING: Patterns = {
    "no nope wrong actually nein doch": (
        r"^(?:no|nope|wrong|actually|nein|doch)\b"
        r".*\b(?:not|instead|use|must|should|sondern|statt|muss)\b"
    ),
    "don do": (
        r"^(?:(?:no|please),? )*(?:don't|do not) (?!worry|bother|know|think|care|stop|ask|wait)"
        r"(?!.*\b(?:yet|now|this time|anything|that|it)\W*$)"
    ),
    "nicht kein keine": r"^nein,? (?:bitte )?(?:nicht|keine?) ",
    "use": r"\b(?:don't|do not) use\b|\buse \S+(?: \S+)?,? (?:not|instead of|rather than)\b",
}
_PUNCTUATION = str.maketrans(dict.fromkeys(",.:;!?'\"()–—-", " "))
_MARKERS = frozenset(
    """always never remember use keep mind told don forget wrong nein wir hier immer nie niemals
    verwenden nutzen benutzen merk merke dir bitte""".split()
)


def teaches(prompt: str) -> str | None:
    """The sentence in which a prompt corrects the agent, or asks it to remember."""
    outside_code = prompt[:20_000].split("```")[0::2]
    said = "".join(outside_code).lower().replace("’", "'")
    for end in ".!?":
        said = said.replace(f"{end} ", f"{end}\n")
    sentences = [line.strip()[:_SHORT] for line in said.split("\n") if line.strip()]
    for sentence, following in zip_longest(sentences, sentences[1:], fillvalue=""):
        if sentence.endswith("?") and not sentence.startswith(("how many", "wie oft")):
            continue
        # "That's wrong. Amounts are in cents." reads as one sentence.
        joined = f"{sentence.rstrip('.!')}, {following}".rstrip(", ")
        if _has(_ASKING, sentence) or (len(said) <= _SHORT and _rules(joined)):
            return joined
    return None


def gist(sentence: str) -> Sequence[str]:
    """The words that a memory would have too, if it said the same."""
    return [term for term in telling_terms(sentence) if term not in _MARKERS]


def _rules(sentence: str) -> bool:
    if _has(_RULING, sentence):
        return True
    return _has(_CORRECTING, sentence) and not all(map(is_ordinary, gist(sentence)))


def _has(patterns: Patterns, sentence: str) -> bool:
    words = set(sentence.translate(_PUNCTUATION).split())
    cued = (pattern for cues, pattern in patterns.items() if not words.isdisjoint(cues.split()))
    return any(re.search(pattern, sentence) for pattern in cued)
