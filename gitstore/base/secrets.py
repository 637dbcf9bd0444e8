"""Keeps credentials out of a log that is pushed, and out of what is shown."""

from collections.abc import Iterable, Iterator

from .credentials import clues_in, credentials_in
from .errors import NxsError


def screen(what: str, *values: object) -> None:
    """Refuse values that seem to hold a credential, however deep in lists and objects.

    Every write passes through here. A reader that leaves out one entry and goes on with the
    rest calls it beforehand, with `what` naming that entry.
    """
    if kind := kind_in(*values):
        raise NxsError(
            "validation",
            f"{what} seems to hold {kind}, and whoever can fetch the log would read it",
            remedy="say where the secret is kept instead, "
            "or pass --allow-secret if it is only an example",
        )


def kind_in(*values: object) -> str | None:
    """What the first credential in these values is, if there is one."""
    texts = [*_texts_in(values)]
    if not clues_in("\n".join(texts).lower()):
        return None
    return next((found.kind for text in texts for found in credentials_in(text)), None)


def _texts_in(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list | tuple):
            yield from _texts_in(value.values() if isinstance(value, dict) else value)


def masked(line: str) -> str:
    """For showing a line without spreading what it holds."""
    for found in list(credentials_in(line)):
        line = line.replace(found.context, found.context.replace(found.value, "***"))
    return line
