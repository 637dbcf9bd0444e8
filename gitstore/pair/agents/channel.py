"""Looking at an agent, and handing it a one-line prompt."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gitstore.base.locking import FileLock
from gitstore.pair.clock import INTERRUPT
from gitstore.pair.mux import OUTSIDE
from gitstore.pair.mux.base import Mux, Status
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules import screen as reading
from gitstore.pair.rules.agents import Agent, agent_of
from gitstore.pair.rules.document import one_line
from gitstore.pair.state import Seat

from .prime_daemon import Daemon

_ECHO = 20.0
_POLLS_TO_SUBMIT = 10


@dataclass(frozen=True)
class Look:
    status: Status
    screen: str = ""


def message(verb: str, subject: object) -> str:
    return f"pstack-pair {verb} {subject}"


class Channel:
    """A store with the multiplexer that this process runs in, if there is one."""

    def __init__(self, store: PairStore, mux: Mux | None) -> None:
        self.store = store
        self.clock = store.clock
        self.found = mux
        # Held from looking at the sidekick to having prompted it, so two commands cannot mix.
        self.sending = FileLock(store.path / ".send.lock", timeout=900)
        self._followed: set[str] = set()

    @property
    def mux(self) -> Mux:
        return self.require_mux()

    def require_mux(self) -> Mux:
        """Refuses outside the multiplexer in which the pair was set up."""
        if self.found is None:
            raise Refusal(Exit.USAGE, OUTSIDE, "unsupported")
        if (registered := self.store.state.mux) != self.found.name:
            raise Refusal(
                Exit.USAGE,
                f"this pair was set up in {registered or 'no multiplexer'}, and this is "
                f"{self.found.name}",
                remedy="run `nxs pair init` for it in the master's pane",
            )
        return self.found

    @property
    def agent(self) -> Agent:
        if not (kind := self.store.state.sidekick.kind):
            raise Refusal(
                Exit.CHANNEL, "there is no sidekick yet", remedy="run `nxs pair spawn --kind KIND`"
            )
        return agent_of(kind)

    @property
    def daemon(self) -> Daemon:
        return Daemon.of(self.store.state.sidekick.start_args, self.store.root)

    def glance(self, seat: Seat) -> Look:
        """The multiplexer's word, overruled by the screen where that shows work or a dialog."""
        if not seat.pane_id:
            return Look("absent")
        mux = self.mux
        self._follow(seat)
        if (status := mux.status(seat)) == "absent":
            return Look("absent")
        try:
            screen = mux.screen(seat.pane_id)
        except Refusal:
            if mux.status(seat) == "absent":
                return Look("absent")
            raise
        if status not in ("working", "blocked"):
            if reading.is_dialog(screen):
                status = "blocked"
            elif reading.is_busy(screen):
                status = "working"
        return Look(status, screen)

    def _follow(self, seat: Seat) -> None:
        """Once in a command: note the new id of a pane that was moved, in `seat` and the store."""
        if seat.name in self._followed:
            return
        if (pane := self.mux.locate(seat)) != seat.pane_id:
            with self.store.edit() as state:
                for each in (state.master, state.sidekick, seat):
                    if each.name == seat.name:
                        each.pane_id = pane
        self._followed.add(seat.name)

    def look(self, seat: Seat | None = None) -> Look:
        """Never `present`: where nothing else tells, three equal screens mean idle."""
        seat = seat or self.store.state.sidekick
        first = self.glance(seat)
        if first.status != "present":
            return first
        for _ in range(2):
            self.clock.sleep(self.clock.poll)
            later = self.glance(seat)
            if later != first:
                return Look("working", later.screen) if later.status == "present" else later
        return Look("idle", first.screen)

    def await_rest(self, seconds: float) -> Look:
        """The sidekick once it has stopped working, or when the time is up."""
        for _ in self.clock.ticks(seconds):
            if (look := self.look()).status not in ("working", "unknown"):
                break
        return look

    def check_reachable(self, look: Look) -> None:
        pane = self.store.state.sidekick.pane_id
        if look.status == "absent":
            raise Refusal(
                Exit.CHANNEL,
                "no sidekick is running",
                remedy="start one with `nxs pair spawn`, "
                "or switch to the fallback with `nxs pair failover`",
            )
        if look.status == "blocked":
            raise Refusal(
                Exit.DIALOG,
                f"the sidekick is at a dialog in pane {pane}",
                remedy="ask the human to answer it",
            )

    def draft(self, seat: Seat) -> str | None:
        """What someone has typed at the agent and not sent. None where that cannot be seen."""
        text = reading.typed(self.mux.styled_screen(seat.pane_id))
        sidekick = self.store.state.sidekick
        return "" if (seat.name, text) == (sidekick.name, sidekick.placeholder) else text

    def check_no_draft(self, seat: Seat) -> None:
        # Without styles a suggestion looks like a draft, so only `_submit` can tell.
        if self.mux.has_styles and self.draft(seat):
            raise Refusal(
                Exit.DIALOG,
                f"{seat.name} has unsent text in its input box, so nothing was typed there",
                remedy=f"ask the human to send or clear it in pane {seat.pane_id}, then try again",
            )

    def prompt(self, seat: Seat, line: str, answered: Callable[[], bool] = lambda: False) -> None:
        """Type `line` and submit it. Enter is never pressed on a dialog or on another's text."""
        line = one_line(line)
        self.check_no_draft(seat)
        self.mux.write(seat, line)
        if not self.mux.submits:
            self._await_echo(seat, line)
            self._submit(seat, line)
        # An agent may take an Enter for a line break, and then sits on the typed text.
        for _ in range(3):
            for _ in self.clock.ticks(_POLLS_TO_SUBMIT * self.clock.poll):
                if answered():
                    return
                look = self.glance(seat)
                if look.status not in ("idle", "present") or not reading.holds(
                    look.screen, line, 6
                ):
                    return
            if self.look(seat).status != "idle" or answered():
                return
            if (draft := self.draft(seat)) is not None and not reading.holds(draft, line):
                return  # It was taken, and what shows is its echo in the transcript.
            self._submit(seat, line)
        self.store.warn(f"{seat.name} may not have taken the prompt; look at its pane")

    def _submit(self, seat: Seat, line: str) -> None:
        if reading.holds_more_than(self.mux.styled_screen(seat.pane_id), line):
            raise Refusal(
                Exit.DIALOG,
                f"someone else has typed into {seat.name} too, so Enter was not pressed",
                remedy=f"ask the human to clear the input box in pane {seat.pane_id}",
            )
        self.mux.press(seat.pane_id, "enter")

    def _await_echo(self, seat: Seat, line: str) -> None:
        for _ in self.clock.ticks(_ECHO):
            look = self.glance(seat)
            if reading.holds(look.screen, line) or look.status in ("absent", "blocked"):
                # Codex takes an Enter within 120 ms of fast typing for a line break.
                self.clock.sleep(self.clock.poll / 2)
                look = self.glance(seat)
                if look.status == "absent":
                    raise Refusal(Exit.CHANNEL, f"{seat.name} exited", remedy="start it again")
                if look.status != "blocked":
                    return
                break
        raise Refusal(
            Exit.DIALOG,
            f"{seat.name} did not take the prompt, so Enter was not pressed",
            remedy=f"ask the human to look for a dialog in pane {seat.pane_id}",
        )

    def tell(self, line: str, look: Look, answered: Callable[[], bool] = lambda: False) -> str:
        """Get a message to the sidekick without cancelling its work. Returns the route."""
        sidekick = self.store.state.sidekick
        route = "prompt" if look.status == "idle" else self.agent.steer
        if route == "daemon":
            self.daemon.send(self.mux.session(sidekick) or sidekick.daemon_session, line)
        elif route == "prompt":
            self.prompt(sidekick, line, answered)
        return route

    def interrupt(self) -> Look:
        sidekick = self.store.state.sidekick
        pane = sidekick.pane_id
        self.check_no_draft(sidekick)  # Whatever is in the box afterwards is cleared.
        for _ in range(self.agent.escapes):
            self.mux.press(pane, "esc")
        look = self.await_rest(INTERRUPT)
        if look.status == "idle":
            self.mux.clear_input(pane)
        return look


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back signals, so that a message is either recorded and sent, or neither."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
