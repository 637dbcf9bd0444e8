"""The moments at which there may be something to remember. All pure: the agent judges."""

import re
from collections.abc import Sequence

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
# These ask for it in so many words, or say that it has been said before.
_ASKING = (
    r"^(?:(?:please|and|also|just|ok|bitte|und),? )*(?:remember|note|memori[sz]e|merke?)\b(?! when)"
    r"|\b(?:please remember|(?:keep|bear) (?:\w+ )?in mind|from now on|going forward|next time"
    r"|in (?:the )?future,|for (?:the )?future|make a note|(?:don't|do not|never) forget"
    r"|i(?:'ve| have)? (?:already |just )?(?:told|asked) you|as i (?:said|told)|how many times"
    r"|you (?:keep|always) \w+|for the record|as a rule"
    r"|merke? dir|denke? d(?:a)?ran|vergiss (?:nicht|nie)|ab (?:jetzt|sofort)|von nun an|in zukunft"
    r"|(?:zu)?künftig|nächste[ns] mal|schon (?:\w+ ){0,2}gesagt|wie oft|immer wieder"
    r"|beachte,? dass)\b"
)
# These state a rule, where the prompt is little else.
_RULING = (
    r"(?:^|[,:;–—-] ?|\b(?:please|we|should|must|and|but) )"
    r"(?:never(?! mind)|always|(?:don't|do not) ever)\b"
    r"|\bwe (?:only |don't |do not |no longer )?(?:use|prefer|allow|keep|call|write|put|commit)\b"
    r"|\b(?:in this (?:repo|repository|project|codebase|team)|our (?:convention|policy|rule|style))"
    r"|^(?:no|nope|actually|nein)\b,? (?:we|wir) \w+ .*\b(?:not|nicht)\b|\bstop using\b"
    r"|\b(?:wrong|incorrect|not (?:right|correct|true|how we \w+(?: \w+)?)|falsch|stimmt nicht)"
    r" ?[,:;–—-] ?(?!try|do it|fix|undo|revert)\S+ \S+ \S+"
    r"|\b(?:niemals|nie wieder)\b"
    r"|(?:^|[,:;] ?|\b(?:bitte|wir) (?:\w+ ){0,3})(?:nie|immer(?! noch))\b"
    r"|\b(?:wir (?:verwenden|nutzen|benutzen)|(?:verwenden|nutzen|benutzen) wir|bei uns)\b"
)
# These correct something, and count if they also name it.
_CORRECTING = (
    r"^(?:no|nope|wrong|actually|nein|doch)\b"
    r".*\b(?:not|instead|use|must|should|sondern|statt|muss)\b"
    r"|\b(?:don't|do not) use\b|\buse \S+(?: \S+)?,? (?:not|instead of|rather than)\b"
)
_MARKERS = frozenset(
    """always never remember use keep mind told don forget wrong nein wir hier immer nie niemals
    verwenden nutzen benutzen merk merke dir bitte""".split()
)


def teaches(prompt: str) -> str | None:
    """The sentence in which a prompt corrects the agent, or asks it to remember."""
    said = re.sub(r"(?s)```.*?(?:```|$)", "", prompt[:20_000]).lower().replace("’", "'")
    sentences = [each.strip()[:_SHORT] for each in re.split(r"(?<=[.!?])\s+|\n", said)]
    for at, sentence in enumerate(sentences):
        is_question = sentence.endswith("?") and not sentence.startswith(("how many", "wie oft"))
        # "That's wrong. Amounts are in cents." reads as one sentence.
        joined = f"{sentence.rstrip('.!')}, {''.join(sentences[at + 1 : at + 2])}".rstrip(", ")
        if not is_question and (
            re.search(_ASKING, sentence) or (len(said) <= _SHORT and _rules(joined))
        ):
            return joined
    return None


def gist(sentence: str) -> Sequence[str]:
    """The words that a memory would have too, if it said the same."""
    return [term for term in telling_terms(sentence) if term not in _MARKERS]


def _rules(sentence: str) -> bool:
    if re.search(_RULING, sentence):
        return True
    return bool(re.search(_CORRECTING, sentence)) and not all(map(is_ordinary, gist(sentence)))
