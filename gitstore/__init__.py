"""Project memory in git. The names in `__all__` are the public API; see docs/python.md."""

from typing import TYPE_CHECKING

from gitstore.base.errors import NxsError

if TYPE_CHECKING:
    from gitstore.memory.record import Memory
    from gitstore.workspace.api import Workspace

__version__ = "0.1.0"
__all__ = ["Memory", "NxsError", "Workspace"]

_HOMES = {"Memory": "gitstore.memory.record", "Workspace": "gitstore.workspace.api"}


def __getattr__(name: str) -> object:
    """The agents' hooks import this package after every tool call, and need neither of these."""
    if name not in _HOMES:
        raise AttributeError(f"module 'gitstore' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
