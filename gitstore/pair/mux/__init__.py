"""The terminal multiplexers, behind one interface."""

import os

from gitstore.pair.outcome import Exit, Refusal

from .base import Mux
from .herdr import Herdr
from .rex import Rex
from .tmux import Tmux

OUTSIDE = (
    "this needs a pane, and this shell is not inside tmux, Herdr or Rex; start the master in one"
)
_KNOWN: dict[str, type[Mux]] = {mux.name: mux for mux in (Herdr, Rex, Tmux)}


def detect() -> Mux | None:
    """The multiplexer that this process runs in."""
    if chosen := os.environ.get("PSTACK_MUX"):
        if chosen.lower() not in _KNOWN:
            raise Refusal(
                Exit.USAGE, f"PSTACK_MUX is '{chosen}'", remedy="set it to tmux, herdr or rex"
            )
        return _KNOWN[chosen.lower()]()
    return next((mux() for mux in _KNOWN.values() if mux.surrounds_us()), None)
