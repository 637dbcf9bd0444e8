"""What the master is told when a wait ends without a report."""

from gitstore.base import processtable
from gitstore.pair.agents.channel import Channel
from gitstore.pair.outcome import Fields
from gitstore.pair.record import evidence, units, worktree
from gitstore.pair.rules import gates
from gitstore.pair.rules.digest import CheckIn, digest


def runs_command(pid: int, younger_than: float) -> bool:
    """Whether `pid` has a descendant of at most that many seconds. Its servers are older."""
    return any(age <= younger_than for age in processtable.descendants(pid).values())


class Interval:
    """Watches the work tree from the start of a wait to its check-in."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.store = channel.store
        self.before = self._tree()

    def digest(self) -> Fields:
        store = self.store
        state = store.state
        now = store.clock.now()
        if state.sent.kind != "brief":
            return {"check-in": CheckIn(int(now - state.sent.epoch) // 60, since=state.sent.kind)}
        dispatch = state.dispatch
        brief = store.document("briefs", dispatch.brief)
        unit = units.load(store, dispatch.brief)
        alive = self._tree() != self.before or runs_command(
            self.channel.mux.pid(state.sidekick), now - dispatch.at
        )
        fields = digest(
            unit,
            evidence.gather(store, dispatch),
            elapsed=now - dispatch.at,
            timebox=gates.timebox(brief),
            seen=dispatch.progress_seen,
            signs_of_life=alive,
        )
        with store.edit() as state:
            state.dispatch.progress_seen = len(unit.progress)
        return fields

    def _tree(self) -> object:
        root = self.store.root
        return worktree.commit(root, "HEAD"), worktree.dirty(root)
