"""Asks an agent's model one question before a pane is opened for it."""

import tempfile
from pathlib import Path

from gitstore.pair import processes
from gitstore.pair.clock import Clock
from gitstore.pair.outcome import Refusal
from gitstore.pair.rules.agents import agent_of
from gitstore.pair.rules.permissions import preflight_args
from gitstore.pair.state import AgentCommand

_LIMIT = 90.0
_PAUSE = 3.0


def failure(command: AgentCommand, cwd: Path, clock: Clock) -> str | None:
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
