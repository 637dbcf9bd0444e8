"""JSON as other programs write it: settings with comments, and exports of many objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .errors import NxsError

# One that is never closed runs to the end, so that no part of the text is searched twice.
_STRING_OR_COMMENT = re.compile(r'(//[^\r\n]*+|/\*.*?\*/)|"(?:[^"\\]|\\.)*+"?|/\*.*', re.DOTALL)
_SPACE = re.compile(r"\s*")


def uncommented(text: str) -> str:
    """With spaces in place of comments, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"\S", " ", found[0]) if found[1] else found[0], text
    )


def records(text: str, source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of JSON Lines or of one array, with the line on which it starts."""
    decoder = json.JSONDecoder()
    line, counted = 1, 0

    def skip(at: int) -> int:
        nonlocal line, counted
        found = _SPACE.match(text, at)
        at = found.end() if found else at
        line, counted = line + text.count("\n", counted, at), at
        return at

    def refusal(problem: str) -> NxsError:
        return NxsError(
            "validation",
            f"{source}, line {line}: {problem}",
            remedy="correct or remove it. Nothing was imported",
        )

    at = skip(0)
    in_array = text.startswith("[", at)
    at = skip(at + in_array)
    while at < len(text) and not (in_array and text[at] == "]"):
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise refusal(f"not valid JSON ({getattr(error, 'msg', error)})") from None
        if not isinstance(record, dict):
            raise refusal("not a JSON object")
        yield line, record
        at = skip(at)
        if in_array and text.startswith(",", at):
            at = skip(at + 1)
    if in_array and at == len(text):
        raise refusal("the array has no closing ']', so the file may be cut short")
    if in_array and skip(at + 1) < len(text):
        raise refusal("text follows the array")
