"""What the pair needs from a multiplexer."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess
from typing import ClassVar, Literal

from gitstore.pair import processes, sandbox
from gitstore.pair.clock import Clock
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.state import Seat

# `present` means that the agent runs, and that only its screen can tell what it is doing.
Status = Literal["idle", "working", "blocked", "unknown", "absent", "present"]
Key = Literal["enter", "esc", "ctrl+d"]

_FORWARDED = ("PATH", "XDG_STATE_HOME", "PSTACK_", "NXS_PAIR_")
_CHECK = "check the pane, or run `nxs pair doctor`"
_SHELLS = {"sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "elvish"}
_SHELLS |= {"xonsh", "pwsh", "powershell", "cmd"}


def is_shell(command: str) -> bool:
    return os.path.basename(command).lstrip("-").lower().removesuffix(".exe") in _SHELLS


def forwarded() -> list[str]:
    """`NAME=VALUE` for what the sidekick needs to find the master's programs and stores."""
    return [f"{name}={value}" for name, value in os.environ.items() if name.startswith(_FORWARDED)]


@dataclass(frozen=True)
class AgentStart:
    """`scripts` is a folder for a multiplexer that has to start the agent through a file."""

    kind: str
    args: Sequence[str]
    cwd: Path
    scripts: Path
    timeout: float
    clock: Clock


class Mux(ABC):
    name: ClassVar[str]
    inside_variable: ClassVar[str]
    pane_variable: ClassVar[str]
    # Whether `write` also presses Enter.
    submits: ClassVar[bool] = False
    # Whether `styled_screen` can tell a grey hint from typed text.
    has_styles: ClassVar[bool] = True

    @classmethod
    def surrounds_us(cls) -> bool:
        return bool(os.environ.get(cls.inside_variable))

    def own_pane(self) -> str:
        if not (pane := os.environ.get(self.pane_variable)):
            raise Refusal(
                Exit.USAGE,
                f"{self.pane_variable} is not set",
                remedy="name the pane with `init --pane ID`",
            )
        return pane

    @abstractmethod
    def claim(self, seat: Seat) -> str:
        """Register the agent that already runs in the seat's pane, and return its `occupant`."""

    @abstractmethod
    def size(self, pane: str) -> tuple[int, int]:
        """Columns and rows."""

    @abstractmethod
    def open(self, beside: str, where: str, cwd: Path, label: str) -> str:
        """A new, unfocused pane. `where` is right, down or tab."""

    @abstractmethod
    def is_vacant(self, seat: Seat) -> bool:
        """Whether the pane exists and an agent can start there without ending anything."""

    @abstractmethod
    def start(self, seat: Seat, start: AgentStart) -> str:
        """Start an agent in the seat's pane, and return its `occupant`."""

    @abstractmethod
    def status(self, seat: Seat) -> Status: ...

    @abstractmethod
    def screen(self, pane: str) -> str: ...

    @abstractmethod
    def write(self, seat: Seat, line: str) -> None: ...

    @abstractmethod
    def press(self, pane: str, key: Key) -> None: ...

    @abstractmethod
    def pid(self, seat: Seat) -> int:
        """The agent's process."""

    @abstractmethod
    def close(self, pane: str) -> None: ...

    def styled_screen(self, pane: str) -> str:
        """The screen with the escape sequences for its colours."""
        return self.screen(pane)

    def current(self, pane: str) -> str:
        """The id that a pane has now, where moving a pane changes its id."""
        return pane

    def locate(self, seat: Seat) -> str:
        """Likewise for a seat, whose agent may still be found when its old id is forgotten."""
        return seat.pane_id

    def release(self, seat: Seat) -> None:  # noqa: B027
        """Take the seat's name from an earlier master, where names are unique."""

    def check_kind(self, kind: str) -> None:  # noqa: B027
        """Refuse a kind of agent that cannot be started here."""

    def clear_input(self, pane: str) -> None:  # noqa: B027
        """Remove what an interrupted agent put back into its input line, where a key does that."""

    def session(self, seat: Seat) -> str:
        """The agent's own id for its conversation, where the multiplexer knows it."""
        return ""

    def failure(self, args: Sequence[str], done: CompletedProcess[str]) -> Refusal:
        remedy = sandbox.SOCKET_REMEDY if sandbox.has_no_sockets() else _CHECK
        return Refusal(
            Exit.CHANNEL,
            f"`{self.name} {' '.join(args[:2])}` failed: {processes.complaint(done)}",
            remedy=remedy,
        )
