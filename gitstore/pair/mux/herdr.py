"""Herdr. It tracks agents by name and reports their state.

A pane gets a new id in another workspace. Until the server restarts, the `pane` commands still
take the old one; the `agent` commands never do. An agent that Herdr did not start loses its name
with each new conversation, so the master's occupant is its kind, by which it is known in its pane.
"""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gitstore.pair import processes
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.state import Seat

from .base import AgentStart, Key, Mux, Status, forwarded

_STATUS: dict[str, Status] = {
    "idle": "idle",
    "done": "idle",
    "working": "working",
    "blocked": "blocked",
}
_GONE = ("agent_not_found", "agent_not_running", "pane_not_found")
_LATER_KINDS = {
    "muse": "install Herdr 0.9.3 or later, or run the pair in tmux",
    "prime-agent": "use a build of Herdr that is patched to know it",
}


class Herdr(Mux):
    name = "herdr"
    inside_variable = "HERDR_ENV"
    pane_variable = "HERDR_PANE_ID"
    submits = True

    @classmethod
    def surrounds_us(cls) -> bool:
        return os.environ.get(cls.inside_variable) == "1"

    def claim(self, seat: Seat) -> str:
        if (holder := self._agent_at(seat.name)) and holder.get("pane_id") != seat.pane_id:
            raise Refusal(
                Exit.STATE,
                f"the agent in pane {holder.get('pane_id')} is called {seat.name} already, "
                "and is not this store's master",
                remedy=f"choose another slug, or run `herdr agent rename {seat.name} --clear`",
            )
        # A person may be the master, in a pane that holds no agent.
        named = self._name(seat.pane_id, seat.name)
        return str(named.get("agent") or "") if named else ""

    def current(self, pane: str) -> str:
        reply = self._call("pane", "get", pane, tolerate=_GONE)
        return pane if reply is None else str(self._get(reply, "pane", "pane_id"))

    def locate(self, seat: Seat) -> str:
        if (reply := self._call("pane", "get", seat.pane_id, tolerate=_GONE)) is not None:
            return str(self._get(reply, "pane", "pane_id"))
        holder = self._agent_at(seat.name)
        return str(self._get(holder, "pane_id")) if holder else seat.pane_id

    def release(self, seat: Seat) -> None:
        if (holder := self._agent_at(seat.name)) and holder.get("pane_id") == self.locate(seat):
            self._call("agent", "rename", seat.name, "--clear", tolerate=_GONE)

    def check_kind(self, kind: str) -> None:
        said = processes.run("herdr", ["agent", "help"])
        listed = re.search(r"(?m)^ *kinds: (\S+)$", said.stdout + said.stderr)
        if listed and kind not in (kinds := listed[1].split("|")):
            raise Refusal(
                Exit.USAGE,
                f"this Herdr cannot start {kind}; it knows {', '.join(kinds)}",
                "unsupported",
                remedy=_LATER_KINDS.get(kind, "choose one of those, or run the pair in tmux"),
            )

    def size(self, pane: str) -> tuple[int, int]:
        pane = self.current(pane)
        for each in self._get(self._call("pane", "layout", "--pane", pane), "layout", "panes"):
            if self._get(each, "pane_id") == pane:
                return self._get(each, "rect", "width"), self._get(each, "rect", "height")
        raise Refusal(
            Exit.CHANNEL, f"Herdr has no pane {pane}", remedy="run `nxs pair init --pane ID`"
        )

    def open(self, beside: str, where: str, cwd: Path, label: str) -> str:
        if where == "tab":
            workspace = self.current(beside).partition(":")[0]
            place = ["tab", "create", "--workspace", workspace, "--cwd", str(cwd), "--label", label]
        else:
            place = ["pane", "split", "--pane", beside, "--direction", where, "--cwd", str(cwd)]
        variables = [word for variable in forwarded() for word in ("--env", variable)]
        reply = self._call(*place, "--no-focus", *variables)
        return str(self._get(reply, "root_pane" if where == "tab" else "pane", "pane_id"))

    def is_vacant(self, seat: Seat) -> bool:
        if (reply := self._call(*self._info(seat), tolerate=_GONE)) is None:
            return False
        info = self._get(reply, "process_info")
        return bool(self._get(info, "shell_pid") == info.get("foreground_process_group_id"))

    def start(self, seat: Seat, start: AgentStart) -> str:
        # Herdr starts an agent only at a shell prompt, which a new pane needs a moment to show.
        for _ in start.clock.ticks(min(start.timeout, 30)):
            if self.is_vacant(seat):
                break
        pane = self.current(seat.pane_id)
        limit = min(max(int(start.timeout * 1000), 3001), 300_000)
        self._call(
            *("agent", "start", seat.name, "--kind", start.kind, "--pane", pane),
            *("--timeout", str(limit), "--", *start.args),
            tolerate=("agent_not_ready",),  # A dialog, which the caller finds on the screen.
            limit=limit / 1000 + 30,
        )
        return ""

    def status(self, seat: Seat) -> Status:
        agent = self._agent(seat)
        if agent is None:
            return "absent"
        return _STATUS.get(self._get(agent, "agent_status"), "unknown")

    def screen(self, pane: str) -> str:
        return self._read(pane)

    def styled_screen(self, pane: str) -> str:
        return self._read(pane, "--ansi")

    def _read(self, pane: str, *options: str) -> str:
        args = ("pane", "read", pane, "--source", "visible", "--lines", "200", *options)
        done = processes.run("herdr", args)
        if done.returncode:
            raise self.failure(args, done)
        return done.stdout

    def write(self, seat: Seat, line: str) -> None:
        # Only a master can have lost its name, or have another pair's.
        found = self._agent(seat) if seat.occupant else None
        target = self._get(found, "pane_id") if found else seat.name
        if self._call("agent", "prompt", target, line, tolerate=("agent_blocked",)) is None:
            raise Refusal(
                Exit.DIALOG, f"{seat.name} is at a dialog", remedy="ask the human to answer it"
            )

    def press(self, pane: str, key: Key) -> None:
        self._call("pane", "send-keys", pane, key)

    def clear_input(self, pane: str) -> None:
        self._call("pane", "send-keys", pane, "ctrl+u")

    def pid(self, seat: Seat) -> int:
        reply = self._call(*self._info(seat))
        return int(self._get(reply, "process_info", "foreground_process_group_id"))

    def close(self, pane: str) -> None:
        self._call("pane", "close", pane, tolerate=_GONE)

    def session(self, seat: Seat) -> str:
        session = (self._agent(seat) or {}).get("agent_session")
        return str((session.get("value") if isinstance(session, dict) else session) or "")

    def _agent(self, seat: Seat) -> Any:
        if (named := self._agent_at(seat.name)) or not seat.occupant:
            return named
        pane = self.current(seat.pane_id)
        found = self._agent_at(pane)
        if not found or found.get("agent") != seat.occupant:
            return None
        if not found.get("name"):
            return self._name(pane, seat.name)
        # An agent has one name, and may be the master of several pairs.
        return found if str(found["name"]).endswith("-master") else None

    def _agent_at(self, target: str) -> Any:
        """By its name, or by its pane's current id."""
        reply = self._call("agent", "get", target, tolerate=_GONE)
        return None if reply is None else self._get(reply, "agent")

    def _name(self, pane: str, name: str) -> Any:
        reply = self._call("agent", "rename", pane, name, tolerate=("agent_not_found",))
        return None if reply is None else self._get(reply, "agent")

    def _info(self, seat: Seat) -> tuple[str, ...]:
        return ("pane", "process-info", "--pane", seat.pane_id)

    def _call(self, *args: str, tolerate: Sequence[str] = (), limit: float = 60) -> Any:
        """The call's result, or None after one of the errors in `tolerate`."""
        done = processes.run("herdr", args, limit=limit)
        try:
            if not done.returncode:
                return json.loads(done.stdout)["result"] if done.stdout.strip() else {}
            error = json.loads(done.stderr)["error"]
            if error["code"] in tolerate:
                return None
            done.stderr = f"{error['message']} ({error['code']})"
        except (ValueError, LookupError, TypeError):
            pass  # Plain text, which is quoted as it is.
        raise self.failure(args, done)

    def _get(self, reply: Any, *path: str) -> Any:
        for key in path:
            if not isinstance(reply, dict) or key not in reply:
                raise Refusal(
                    Exit.CHANNEL,
                    f"Herdr's reply has no '{key}'",
                    remedy="this needs Herdr 0.8.2 or later",
                )
            reply = reply[key]
        return reply
