"""From what `spawn` was told to a command that starts an agent, and whether that agent answers."""

import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gitstore.pair import clock, processes, sandbox
from gitstore.pair.clock import Clock
from gitstore.pair.mux.base import is_shell
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.record import worktree
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules import permissions
from gitstore.pair.rules.agents import AGENTS, agent_of, is_kind, split_resuming
from gitstore.pair.rules.permissions import preflight_args
from gitstore.pair.state import AgentCommand

from .channel import Channel

_LIMIT = 90.0
_PAUSE = 3.0


@dataclass(frozen=True)
class Spawn:
    """Without a `kind`, it asks for the recorded sidekick."""

    kind: str | None = None
    args: Sequence[str] = ()
    fallback: str | None = None
    fallback_args: Sequence[str] = ()
    permission: str | None = None
    placement: str | None = None
    direction: str | None = None
    pane: str | None = None
    timeout: float = clock.START
    allow_git: bool = False


def check_kind(kind: str) -> None:
    """A shell would run each prompt, and with it whatever a path holds."""
    if kind not in AGENTS and (not is_kind(kind) or is_shell(kind) or not shutil.which(kind)):
        raise Refusal(
            Exit.USAGE,
            f"'{kind}' is no agent on PATH",
            remedy=f"name one of {', '.join(AGENTS)}, or another agent's program",
        )


def commands(store: PairStore, request: Spawn, master: str) -> tuple[AgentCommand, AgentCommand]:
    """The sidekick's and its fallback's. Without a kind, the recorded ones fill the gaps."""
    recorded = AgentCommand() if request.kind else fresh(store.state.sidekick)
    spare = AgentCommand() if request.kind else store.state.sidekick.fallback
    if not request.kind and store.state.sidekick.failovers:
        spare = fresh(spare)

    def amended(known: AgentCommand, kind: str | None, args: Sequence[str]) -> AgentCommand:
        is_amended = kind or args or request.permission or request.allow_git
        if not (is_amended and (kind or known.kind)):
            return known
        return _command(
            store,
            kind or known.kind,
            args if args or kind else known.native_args,
            request.permission or known.asked_mode,
            master,
            allow_git=request.allow_git or known.allow_git,
        )

    return (
        amended(recorded, request.kind, request.args),
        amended(spare, request.fallback, request.fallback_args),
    )


def _command(
    store: PairStore, kind: str, native: Sequence[str], asked: str, master: str, *, allow_git: bool
) -> AgentCommand:
    agent = agent_of(kind)
    if not agent.translated and asked not in ("", "none"):
        raise Refusal(
            Exit.USAGE,
            f"nxs does not know {kind}'s flags, so --permission {asked} would not hold",
            remedy="leave it out, and give that program's own flags after `--`",
        )
    granted = [str(folder) for folder in worktree.git_folders(store.root)] if allow_git else []
    launch = permissions.launch(agent, native, asked or None, master, str(store.path), granted)
    return AgentCommand(kind, launch.mode, list(launch.args), list(native), asked, allow_git)


def fresh(recorded: AgentCommand) -> AgentCommand:
    """The same command without the arguments that would take up an old conversation."""
    native, _ = split_resuming(agent_of(recorded.kind), recorded.native_args)
    ours = recorded.start_args[: len(recorded.start_args) - len(recorded.native_args)]
    return replace(recorded, start_args=[*ours, *native], native_args=native)


def announce(channel: Channel, command: AgentCommand, master: str) -> None:
    """Before anything starts: refuse what cannot work, and say what the user should know."""
    store, agent, kind = channel.store, agent_of(command.kind), command.kind
    if agent.needs not in (None, channel.mux.name):
        raise Refusal(
            Exit.USAGE,
            f"{kind} runs only in {agent.needs}, where its daemon session can be found and stopped",
            "unsupported",
            remedy="choose another kind",
        )
    channel.mux.check_kind(kind)
    launch = permissions.Launch(kind, (), (), command.permission_mode)
    if caution := permissions.caution(launch, master):
        store.warn(caution)
    if once := split_resuming(agent, command.native_args)[1]:
        store.warn(
            f"{kind} gets `{shlex.join(once)}` at its first start only, "
            "so that each later conversation is fresh"
        )
    for lack in lacks(store, command):
        store.warn(f"in its sandbox {kind} cannot {lack.what} without {lack.flag}: {lack.effect}")


def lacks(store: PairStore, command: AgentCommand) -> list[sandbox.Lack]:
    if not agent_of(command.kind).add_dir:
        return []
    return sandbox.of_sidekick(command, store.root, worktree.git_folders(store.root))


def preflight_failure(command: AgentCommand, cwd: Path, clock: Clock) -> str | None:
    """Why the agent cannot be used now, if it cannot."""
    agent = agent_of(command.kind)
    try:
        processes.find(agent.kind)
    except Refusal as refusal:
        return refusal.msg
    reason = None
    for attempt in range(agent.preflight_tries if agent.preflight else 0):
        clock.sleep(_PAUSE if attempt else 0)
        with tempfile.TemporaryDirectory(prefix="nxs-preflight-") as temporary:
            args = preflight_args(agent, command.native_args, temporary)
            try:
                done = processes.run(
                    agent.kind, args, cwd=cwd, env=processes.outside_any_pane(), limit=_LIMIT
                )
            except Refusal as refusal:
                reason = refusal.msg
                continue
        answers = (line.strip(" .*`") for line in done.stdout.splitlines())
        if not done.returncode and "OK" in answers:
            return None
        reason = f"{agent.kind} did not answer OK: {processes.complaint(done)}"
    return reason
