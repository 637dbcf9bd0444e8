"""Users' text: the limits that all modules share, and its forms in lists and in Markdown."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from . import libraries
from .errors import NxsError

MAX_NAME = 200
Checks = Mapping[str, Callable[[Any], Any]]
"""For each register, a function that returns a value's stored form or refuses it."""
_PIECE = 256
_IN_A_SLUG = "abcdefghijklmnopqrstuvwxyz0123456789_-"


def check_text(text: str, what: str, max_bytes: int) -> str:
    """Text that is stored exactly as given."""
    _check_encodable(text, what)
    if not text or text.isspace():
        raise NxsError("validation", f"{what} is blank", remedy="say what it should hold")
    if len(text) * 4 > max_bytes and (size := len(text.encode())) > max_bytes:
        raise NxsError(
            "validation",
            f"{what} is {size} bytes long and the limit is {max_bytes}",
            remedy="shorten it",
        )
    return text


def check_line(text: str, what: str, limit: int = 200) -> str:
    """One trimmed line. The limit counts characters."""
    _check_encodable(text, what)
    line = text.strip()
    if not line:
        raise NxsError(
            "validation", f"{what} is empty", remedy=f"give one line of 1 to {limit} characters"
        )
    if (count := len(line.splitlines())) > 1:
        raise NxsError("validation", f"{what} has {count} lines", remedy="make it one line")
    if len(line) > limit:
        raise NxsError(
            "validation",
            f"{what} is {len(line)} characters long and the limit is {limit}",
            remedy="shorten it",
        )
    return line


def check_name(text: str, what: str) -> str:
    """A key or a reference, in NFC. It is safe between backquotes, in bold and as an argument."""
    name = normal(text, what)
    if not 1 <= len(name) <= MAX_NAME:
        problem = f"is {len(name)} characters long; use 1 to {MAX_NAME}"
    elif not _is_plain(name) and (found := re.search(r"[\s`*\x00-\x1f\x7f-\x9f]", name)):
        problem = (
            f"{name!r} holds {found[0]!r}; "
            "leave out white space, control characters, backquotes and asterisks"
        )
    elif name.startswith("-"):
        problem = f"{name!r} starts with '-', like an option; start it with something else"
    else:
        return name
    raise NxsError("validation", f"{what} {problem}")


def check_slug(slug: str, what: str) -> str:
    is_of_its_signs = isinstance(slug, str) and not slug.strip(_IN_A_SLUG)
    if not (is_of_its_signs and len(slug) <= 64 and slug[:1].isalnum()):
        raise NxsError(
            "validation",
            f"{what} {slug!r} is not a slug",
            remedy="use at most 64 lower-case letters, digits, "
            "'-' and '_', starting with a letter or digit",
        )
    return slug


def checked_registers(checks: Checks, /, **given: Any) -> dict[str, Any]:
    """The given registers in their stored form. None means that one is not given."""
    return {name: checks[name](value) for name, value in given.items() if value is not None}


def sound_registers(
    key: str, values: Mapping[str, Any], checks: Checks
) -> tuple[dict[str, Any], list[str]]:
    """The stored values that pass the checks that writers face, and why any other does not.

    Registers without a check belong to a later release, and are passed over in silence.
    """
    try:
        if check_name(key, "the key") != key:
            return {}, ["the key is not in NFC"]
    except NxsError as error:
        return {}, [error.cause]
    sound, skipped = {}, []
    for name, value in values.items():
        if name in checks and value is not None:
            try:
                sound[name] = checks[name](value)
            except NxsError as error:
                skipped.append(error.cause)
    return sound, skipped


def normal(text: str, what: str) -> str:
    """The form in which names are stored and looked up."""
    _check_encodable(text, what)
    return text if text.isascii() else normalized("NFC", text)


def comparable(name: str) -> str:
    """The form in which people's names are compared."""
    return normal(name.casefold().replace("\0", ""), "the name")


def one_or_many(given: str | Iterable[str]) -> list[str]:
    """For an argument that takes a text or several."""
    return [given] if isinstance(given, str) else [*given]


def first_line(text: str) -> str:
    """For lists: the first line that says something, and an ellipsis where more follows."""
    lines = text.strip().splitlines() or [""]
    first = lines[0].rstrip()
    return f"{first} …" if len(lines) > 1 else first


def abridged(names: Sequence[str], most: int = 5) -> str:
    """The first few names with commas between them, and an ellipsis where more follow."""
    shown = ", ".join(names[:most])
    return f"{shown}, …" if len(names) > most else shown


def fenced(text: str, info: str = "text") -> str:
    """`text` as a Markdown code block that nothing in it can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{info}\n{text}\n{fence}"


def wording(text: str) -> str:
    """What is left whatever a formatter does: the letters and digits, without a list's numbers."""
    return re.sub(r"[\W_]+", "", re.sub(r"(?m)^[ \t>]*+[0-9]++[.)](?=[ \t])", "", text))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def _is_plain(name: str) -> bool:
    """True of nearly every name, and known without compiling a pattern."""
    return name.isprintable() and not (" " in name or "`" in name or "*" in name)


def _check_encodable(text: object, what: str) -> None:
    if not isinstance(text, str):
        raise NxsError(
            "validation", f"{what} is {type(text).__name__}, not text", remedy="give a string"
        )
    if "\0" in text:
        raise NxsError("validation", f"{what} holds a NUL character", remedy="remove it")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise NxsError(
                "validation", f"{what} is not valid UTF-8", remedy="convert it"
            ) from None


def normalized(form: Literal["NFC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, which takes quadratic time to sort a long run of accents."""
    unicodedata = libraries.unicodedata
    if len(text) > _PIECE:
        apart: Literal["NFD", "NFKD"] = "NFD" if form == "NFC" else form
        pieces = (text[at : at + _PIECE] for at in range(0, len(text), _PIECE))
        text = "".join(unicodedata.normalize(apart, piece) for piece in pieces)
        if not unicodedata.is_normalized(apart, text):  # A run is out of order across a cut.
            runs = groupby(text, lambda char: unicodedata.combining(char) > 0)
            text = "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
    return unicodedata.normalize(form, text)
