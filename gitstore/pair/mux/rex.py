"""Rex. It has no agent names, so an agent is known by its process id."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gitstore.base import files, processtable
from gitstore.pair import processes
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules.agents import AGENTS
from gitstore.pair.state import Seat

from .base import AgentStart, Key, Mux, Status, forwarded, is_shell

_STATUS: dict[str, Status] = {
    "idle": "idle",
    "done": "idle",
    "working": "working",
    "blocked": "blocked",
    "error": "blocked",
}


def _owned(records: list[Any], pids: Iterable[str]) -> list[Any]:
    """Oldest first."""
    wanted = set(pids)
    found = [each for each in records if str((each.get("owner") or {}).get("pid")) in wanted]
    dated = all(each.get("updated_at") for each in found)
    return sorted(found, key=lambda record: record["updated_at"]) if dated else found


class Rex(Mux):
    name = "rex"
    inside_variable = "REX_BLOCK"
    pane_variable = "REX_BLOCK"
    has_styles = False

    def claim(self, seat: Seat) -> str:
        self._call("block", "rename", seat.pane_id, seat.name)
        running = {pid: name for pid, name in self._running(seat).items() if not is_shell(name)}
        # The foreground may be this very command, run by the master.
        agents = [pid for pid, name in running.items() if name in (*AGENTS, "node")]
        return next(iter([*agents, *running]), "")

    def size(self, pane: str) -> tuple[int, int]:
        size = self._ask(pane, "size", "columns", "rows")
        return int(size["columns"]), int(size["rows"])

    def open(self, beside: str, where: str, cwd: Path, label: str) -> str:
        if where == "tab":
            session = self._json(["block", "inspect", beside, "--json"], "session_id")["session_id"]
            place = ["window", "new", "-s", str(session), label]
        else:
            place = ["split", "-b", beside, "--split", "right" if where == "right" else "below"]
        reply = self._json([*place, "--focus=false", "-c", str(cwd), "--json"], "block_ids")
        return str(reply["block_ids"][0])

    def is_vacant(self, seat: Seat) -> bool:
        running = self._running(seat)
        return (
            bool(running)
            and seat.occupant not in running
            and is_shell(next(iter(running.values())))
        )

    def start(self, seat: Seat, start: AgentStart) -> str:
        # Through a script, the arguments are never typed, and the shell's dialect does not matter.
        script, pid_file = start.scripts / "start.sh", start.scripts / "start.pid"
        files.remove(pid_file)
        lines = [
            f"cd {shlex.quote(str(start.cwd))} || exit",
            # What the shell or an earlier agent left on the screen would pass for this one, idle.
            r"printf '\033[H\033[2J'",
            f"echo $$ > {shlex.quote(str(pid_file))}",
            shlex.join(["export", *forwarded()]),
            f"exec {shlex.join([processes.find(start.kind), *start.args])}\n",
        ]
        files.write_atomic(script, "\n".join(lines).encode(errors="surrogateescape"), mode=0o600)
        self._call("block", "rename", seat.pane_id, seat.name)
        self.write(seat, shlex.join(["sh", str(script)]))
        self.press(seat.pane_id, "enter")
        for _ in start.clock.ticks(start.timeout):
            if (written := files.read_bytes(pid_file) or b"").endswith(b"\n"):
                return written.decode().strip()
        raise Refusal(
            Exit.CHANNEL,
            f"the shell in block {seat.pane_id} did not start {start.kind}",
            remedy="look at it",
        )

    def status(self, seat: Seat) -> Status:
        running = self._running(seat)
        if seat.occupant not in running:
            return "absent"
        records = self._ask(seat.pane_id, "program_status").get("records") or []
        # The shell above the agent reports too, and the records of earlier programs stay.
        chain = list(running)
        live = _owned(records, chain[: chain.index(seat.occupant) + 1])
        if records and not live:
            hooks = processtable.descendants(int(seat.occupant))
            live = _owned(records, map(str, hooks))
        return _STATUS.get(live[-1].get("state"), "unknown") if live else "present"

    def screen(self, pane: str) -> str:
        return self._call("capture", "-b", pane, "--trim")

    def write(self, seat: Seat, line: str) -> None:
        self._call("send", "-b", seat.pane_id, "--", line)

    def press(self, pane: str, key: Key) -> None:
        self._call("send-key", "-b", pane, "escape" if key == "esc" else key)

    def pid(self, seat: Seat) -> int:
        return int(seat.occupant)

    def close(self, pane: str) -> None:
        self._call("block", "close", pane)

    def _running(self, seat: Seat) -> dict[str, str]:
        """Process id and name, from the foreground up; empty where the block is gone."""
        try:
            reply = self._ask(seat.pane_id, "process")
        except Refusal:
            if not processes.run("rex", ["block", "inspect", seat.pane_id, "--json"]).returncode:
                raise
            # Our own block answers unless Rex itself is what fails.
            self._call("block", "inspect", self.own_pane(), "--json")
            return {}
        chain = [reply.get("foreground"), *(reply.get("ancestors") or [])]
        return {str(p.get("pid")): str(p.get("name")) for p in chain if isinstance(p, dict)}

    def _ask(self, pane: str, method: str, *keys: str) -> dict[str, Any]:
        return self._json(["block", "call", "-b", pane, method], *keys)

    def _json(self, args: list[str], *keys: str) -> dict[str, Any]:
        text = self._call(*args)
        try:
            reply = json.loads(text)
        except ValueError:
            reply = None
        if not isinstance(reply, dict) or not all(reply.get(key) for key in keys):
            raise Refusal(
                Exit.CHANNEL,
                f"`rex {' '.join(args[:2])}` gave a reply that is not understood: "
                f"{text.strip()[:200]}",
                remedy="check the version of Rex",
            )
        return reply

    def _call(self, *args: str) -> str:
        done = processes.run("rex", args)
        if done.returncode:
            raise self.failure(args, done)
        return done.stdout
