"""One sidekick process: its start, the way to its ready report, and its end."""

from dataclasses import replace

from gitstore.pair import clock
from gitstore.pair.mux.base import AgentStart, Mux
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record import memories, texts
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules import screen as reading
from gitstore.pair.rules.names import READY
from gitstore.pair.rules.screen import last_words
from gitstore.pair.state import AgentCommand, Seat

from .channel import Channel, Look, message


def start(
    channel: Channel, command: AgentCommand, timeout: float, chosen: Seat | None = None
) -> None:
    store, mux = channel.store, channel.mux
    state = store.state
    borrowed = state.sidekick.borrowed or bool(chosen and chosen.pane_id)
    seat = chosen if chosen and chosen.pane_id else state.sidekick
    seat = Seat(seat.name, seat.pane_id, seat.occupant)
    if new_pane := not seat.pane_id or not mux.is_vacant(seat):
        beside = mux.locate(state.master)
        where = "tab" if state.placement == "tab" else state.direction
        if not where:
            width, height = mux.size(beside)
            where = "right" if width >= 2 * height else "down"
        seat = Seat(seat.name, mux.open(beside, where, store.root, seat.name))
    if (ready := store.file("reports", READY)).exists():
        ready.replace(store.path / "sessions" / f"{state.sidekick.generation:03d}-ready.md")
    how = AgentStart(
        command.kind, command.start_args, store.root, store.path / "sessions", timeout, store.clock
    )
    try:
        seat.occupant = mux.start(seat, how)
    except Refusal as refusal:
        quoted = _with_screen(mux, seat, command.kind, refusal)
        if new_pane:
            mux.close(seat.pane_id)
        raise quoted from None
    with store.edit() as state:
        state.sidekick = replace(
            state.sidekick,
            pane_id=seat.pane_id,
            occupant=seat.occupant,
            kind=command.kind,
            permission_mode=command.permission_mode,
            start_args=command.start_args,
            native_args=command.native_args,
            asked_mode=command.asked_mode,
            allow_git=command.allow_git,
            borrowed=borrowed and not new_pane,
            placeholder="",
            generation=state.sidekick.generation + 1,
            rotation_required=False,
            bootstrap_pending=True,
        )
        state.closed = False
        state.sent.seen = True  # The new conversation has never heard of the last message.
    try:
        bootstrap_sidekick(channel, timeout, new_pane=new_pane, fresh=True)
    finally:
        _note_daemon_session(channel)


def _with_screen(mux: Mux, seat: Seat, kind: str, refusal: Refusal) -> Refusal:
    """Of an agent that dies at its start, Herdr says only `timeout`. The screen says why."""
    try:
        shown = last_words(mux.screen(seat.pane_id))
    except Refusal:
        return refusal
    if not shown:
        return refusal
    return Refusal(
        Exit(refusal.exit_code),
        f"{kind} did not start: {refusal.cause}. Its pane showed: {shown}",
        refusal.kind,
        remedy="check its arguments and its login, then spawn again",
    )


def end(channel: Channel, look: Look, *, force: bool) -> None:
    store, mux, agent = channel.store, channel.mux, channel.agent
    sidekick = store.state.sidekick
    _note_daemon_session(channel)
    if agent.steer == "daemon" and not store.state.sidekick.daemon_session:
        store.warn("Herdr names no session for Prime, so none is stopped; see `prime-agent list`")
    if look.status != "absent":
        store.write(f"sessions/{sidekick.generation:03d}-screen.txt", look.screen)
    asked = True
    if look.status == "blocked" and agent.steer == "daemon":
        mux.press(sidekick.pane_id, "ctrl+d")
    elif look.status == "blocked" and not force:
        channel.check_reachable(look)
    elif look.status != "absent":
        try:
            if asked := look.status == "idle" or channel.interrupt().status == "idle":
                channel.prompt(sidekick, agent.exit)
        except Refusal:
            if not force:
                raise
            asked = False
    for _ in store.clock.ticks(clock.EXIT if asked else 0):
        if mux.status(sidekick) == "absent":
            break
    else:
        # An unlisted kind may have another word for leaving than the usual one.
        if not force and agent.translated:
            raise Refusal(
                Exit.CHANNEL,
                f"{agent.kind} did not exit",
                remedy=f"quit it in pane {sidekick.pane_id}, then try again",
            )
        mux.close(sidekick.pane_id)
    stop_daemon_session(channel)


def _note_daemon_session(channel: Channel) -> None:
    """Herdr forgets the session with the agent, and the daemon keeps it running."""
    sidekick = channel.store.state.sidekick
    if channel.agent.steer == "daemon" and (session := channel.mux.session(sidekick)):
        with channel.store.edit() as state:
            state.sidekick.daemon_session = session


def stop_daemon_session(channel: Channel) -> None:
    sidekick = channel.store.state.sidekick
    if sidekick.daemon_session:
        channel.daemon.stop(sidekick.daemon_session)
        with channel.store.edit() as state:
            state.sidekick.daemon_session = ""


def is_ready(store: PairStore) -> bool:
    with store.edit() as state:
        if state.sidekick.bootstrap_pending and store.file("reports", READY).exists():
            state.sidekick.bootstrap_pending = False
        return not state.sidekick.bootstrap_pending


def bootstrap_sidekick(
    channel: Channel, timeout: float, *, new_pane: bool, fresh: bool = False
) -> None:
    """`fresh` means that the agent has only just started, so that nobody has typed at it."""
    store = channel.store
    sidekick = store.state.sidekick
    deadline = store.clock.now() + timeout
    text = texts.template(
        "bootstrap",
        store=store.path,
        root=store.root,
        ready=store.file("reports", READY),
        generation=sidekick.generation,
        mux=channel.mux.name,
        guide=texts.guide("sidekick").strip(),
        memory=memories.prime(store),
    )
    page = store.write("sessions/bootstrap.md", text)
    for _ in store.clock.ticks(timeout):
        look = channel.look()
        _check_start(channel, look, new_pane)
        if look.status == "idle" and look.screen.strip():
            break
    else:
        raise _late(channel, "did not come to rest")
    if fresh:
        hint = reading.typed(channel.mux.styled_screen(sidekick.pane_id))
        with store.edit() as state:
            state.sidekick.placeholder = hint or ""
    line = message("BOOTSTRAP", f"{store.path} - you are the sidekick; read and follow {page}")
    try:
        channel.prompt(sidekick, line, lambda: is_ready(store))
    except Refusal:
        _check_start(channel, channel.look(), new_pane)  # A dialog may come after a splash screen.
        raise
    for _ in store.clock.ticks(max(deadline - store.clock.now(), 0)):
        look = channel.glance(sidekick)
        if is_ready(store):
            return
        if look.status in ("absent", "blocked"):
            _check_start(channel, look, new_pane)
    raise _late(channel, f"did not write {store.file('reports', READY)}")


def _check_start(channel: Channel, look: Look, new_pane: bool) -> None:
    mux, store = channel.mux, channel.store
    sidekick = store.state.sidekick
    # Herdr may not know an agent that is stuck before its first prompt.
    screen = look.screen or (mux.screen(sidekick.pane_id) if look.status == "absent" else "")
    gone = look.status == "absent" and mux.is_vacant(sidekick)
    if not gone and look.status != "working" and reading.asks_for_trust(screen):
        mux.press(sidekick.pane_id, "esc")
        if new_pane:
            mux.close(sidekick.pane_id)
            with store.edit() as state:
                state.sidekick.pane_id = state.sidekick.occupant = ""
        raise Refusal(
            Exit.DIALOG,
            f"{sidekick.kind} asks whether to trust {store.root}, which is the human's decision, "
            f"so the dialog was declined",
            remedy=f"ask them to open {sidekick.kind} there once and trust "
            "the folder, then spawn again",
        )
    if look.status == "blocked" or (look.status == "absent" and not gone):
        raise Refusal(
            Exit.DIALOG,
            f"{sidekick.kind} is at a dialog in pane {sidekick.pane_id}",
            remedy="ask the human to answer it, then run the same spawn again",
        )
    if gone:
        raise Refusal(
            Exit.CHANNEL,
            f"{sidekick.kind} exited as it started ({reading.last_words(screen)})",
            remedy="check its arguments and its login, then spawn again",
        )


def _late(channel: Channel, what: str) -> Refusal:
    sidekick = channel.store.state.sidekick
    return Refusal(
        Exit.NO_REPORT,
        f"{sidekick.kind} {what} in time",
        remedy=f"read pane {sidekick.pane_id}, "
        "then run spawn again, with a longer --timeout if it is only slow",
    )
