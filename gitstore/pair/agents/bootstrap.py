"""Brings a newly started sidekick to the point where it has written its ready report."""

from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record import memories, texts
from gitstore.pair.record.store import Store
from gitstore.pair.rules import input_box
from gitstore.pair.rules import screen as reading
from gitstore.pair.rules.names import READY

from .channel import Channel, Look, message


def is_ready(store: Store) -> bool:
    with store.edit() as state:
        if state.sidekick.bootstrap_pending and store.file("reports", READY).exists():
            state.sidekick.bootstrap_pending = False
        return not state.sidekick.bootstrap_pending


def run(channel: Channel, timeout: float, *, new_pane: bool, fresh: bool = False) -> None:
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
        hint = input_box.typed(channel.mux.styled_screen(sidekick.pane_id))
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
