"""The one exception that the library raises on purpose, and how warnings travel."""

import errno
from collections.abc import Callable
from typing import Literal

Kind = Literal[
    "validation",
    "not_found",
    "no_workspace",
    "sync",
    "conflict",
    "io",
    "corrupt",
    "unsupported",
    "internal",
]
Warn = Callable[[str], None]

REPAIR = "run `nxs doctor --repair`"


class NxsError(Exception):
    """A refusal. `msg` is the `cause` and then the `remedy`, where there is one.

    `hint` is extra help for a person, such as similar keys, and stays out of the envelope.
    """

    exit_code = 1

    def __init__(self, kind: Kind, msg: str, hint: str = "", *, remedy: str = "") -> None:
        self.kind = kind
        self.cause = msg
        self.remedy = remedy
        self.msg = f"{msg}; {remedy}" if remedy else msg
        self.hint = hint
        super().__init__(self.msg)

    def __reduce__(self) -> tuple[object, ...]:
        return NxsError, (self.kind, self.msg, self.hint), vars(self)

    def envelope(self) -> dict[str, dict[str, str]]:
        return {"error": {"kind": self.kind, "msg": self.msg}}


def as_refusal(error: Exception) -> NxsError:
    """Any exception in the form in which users see failures."""
    if isinstance(error, NxsError):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return NxsError(
            "io",
            f"{place}{error.strerror or error}",
            remedy=_remedy_for(error),
        )
    if isinstance(error, MemoryError):
        return NxsError(
            "io", "out of memory", remedy="split the input, or allow this process more memory"
        )
    return NxsError(
        "internal",
        f"bug in nxs ({type(error).__name__}: {error})",
        remedy="run it again with NXS_DEBUG=1 and report the output",
    )


def _remedy_for(error: OSError) -> str:
    if error.errno == errno.EROFS:
        return "run the command where that place can be written, and outside any agent's sandbox"
    return "check the path, its permissions and the free disk space, then try again"
