"""The words and the paths in a text, in the form in which the index holds them. All pure."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from gitstore.base.text import normalized

# Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af])"
)
# Accents, and the vowel points of Hebrew and Arabic. Other marks are part of their letters.
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\ufe00-\ufe0f]"
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Where a new word starts within an identifier: parse|Args, HTTP|Server, utf8|Decoder.
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_BETWEEN_WORDS = r"(?!(?<=\d)\.\d)[\s!-/:-@\[-`{-~]+"
_PATH_TOKEN = r"[\w@~+./\\\[\]-]++"
_LONGEST_PATH = 1024

# Words that say nothing about a task: English function words, and small talk.
_IDLE = frozenset(
    """a about after again all also am an and any are as at be been before but by can could did do
    does for from had has have he her here his how i if in into is it its just let like may me more
    my no not now of on only or other our out over s she should so some t than that the their them
    then there these they this those to up us via was we were what when where which while who why
    will with would you your
    afternoon ahead bye carry continue cool evening fine go going good great hello hey hi looks
    morning nice ok okay please proceed ready sounds sure thank thanks today yep yes""".split()
)


def plain(text: str) -> str:
    """Without case and accents, and with each character of an unspaced script as a word."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_ACCENTS, "", normalized("NFKD", text).casefold())
    return " ".join(re.split(_UNSPACED, normalized("NFC", bare.translate(_STROKED))))


def indexed(text: str) -> str:
    """With identifiers split into their words, and then once more as they were written."""
    whole = []

    def split(found: re.Match[str]) -> str:
        parts = re.sub(_HUMP, " ", found[0])
        if parts != found[0]:
            whole.append(found[0])
        return parts

    spaced = re.sub(r"(?<![^\W_])[^\W_][^\W_A-Z]*+[A-Z][^\W_]*+", split, text)
    return plain(" ".join([spaced, *whole]))


def phrase(word: str) -> str:
    """A word's tokens. Those of `v2.1`, or of a run of Han, must stay side by side."""
    text = plain(word)
    if not text.isalnum():
        text = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    return " ".join(text.split())


def split_phrase(word: str) -> str:
    """The same, with an identifier split into its words."""
    return phrase(word if word.islower() else re.sub(_HUMP, " ", word))


def telling_terms(text: str) -> list[str]:
    """The distinct phrases that say what a text is about, in the order in which they come."""
    terms: dict[str, None] = {}
    for token in [text] if text.isalnum() else dict.fromkeys(re.split(_BETWEEN_WORDS, text)):
        for word in _words(token):
            terms[phrase(word)] = None
    return [term for term in terms if term and term not in _IDLE]


def _words(token: str) -> Iterator[str]:
    if not token.isascii() and re.search(_UNSPACED, token):
        # Without spaces nothing marks a word, so each two characters count as one.
        tokens = phrase(token).split()
        for first, second in pairwise([*tokens, ""]):
            if not re.match(_UNSPACED, first):
                yield first
            elif re.match(_UNSPACED, second):
                yield first + second
    elif not token.islower() and len(parts := re.split(_HUMP, token)) > 1:
        yield from (token, *parts)
    else:
        yield token


def paths_in(text: str) -> list[str]:
    """What could be a path: it has a slash or an ending, or is called like a Makefile."""
    found: dict[str, None] = {}
    for token in dict.fromkeys(re.findall(_PATH_TOKEN, text)):
        if len(token) <= _LONGEST_PATH and (
            "/" in token or "." in token or "\\" in token or token.endswith("file")
        ):
            path = token.replace("\\", "/").rstrip("./]-").lstrip("[@").removeprefix("./")
            if re.search(r"/|\.[A-Za-z]\w*+$|^[A-Z][a-z]+file$", path):
                found[path] = None
    return [*found]
