"""Prime Agent's conversations live in a daemon that others share. Only ours is ever addressed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gitstore.pair import processes
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules.agents import option


@dataclass(frozen=True)
class Daemon:
    """`socket` is empty for the default one."""

    socket: str = ""

    @classmethod
    def of(cls, start_args: Sequence[str], cwd: Path) -> "Daemon":
        """The one that a client with these arguments talks to."""
        given = option(start_args, "--daemon-socket")
        return cls(str(cwd / given) if given else "")

    def send(self, session: str, line: str) -> None:
        if (active := self._active(session)) is None:
            raise Refusal(
                Exit.CHANNEL, "Prime's daemon no longer holds the sidekick", remedy="spawn it again"
            )
        receipt = self._call("send", "--json", active, line)
        if not _confirms(receipt, active):
            raise Refusal(
                Exit.CHANNEL,
                f"Prime did not confirm the message as a steer: {receipt.strip()[-200:]}",
                remedy="read its pane before you send it again",
            )

    def stop(self, session: str) -> None:
        if (active := self._active(session)) is not None:
            self._call("stop", active, "--json")
            if self._active(session) is not None:
                raise Refusal(
                    Exit.CHANNEL,
                    f"Prime still lists session {active}",
                    remedy=f"run `prime-agent stop {active}`",
                )

    def _active(self, session: str) -> str | None:
        """The daemon's id for the conversation that Herdr calls `session`."""
        try:
            listed = json.loads(self._call("list", "--json"))
            found = [
                str(entry["activeSessionId"])
                for entry in (listed["sessions"] if isinstance(listed, dict) else listed)
                if entry.get("activeSessionId")
                and session
                in (entry.get("sessionId"), entry.get("sessionFile"), entry["activeSessionId"])
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Refusal(
                Exit.CHANNEL,
                "`prime-agent list --json` gave no list of sessions",
                remedy="check its version",
            ) from None
        if not session or len(found) > 1:
            raise Refusal(
                Exit.CHANNEL,
                "the sidekick's session in Prime's daemon cannot be told from the others",
                remedy="find it with `prime-agent list` and stop it by hand",
            )
        return found[0] if found else None

    def _call(self, *args: str) -> str:
        socket = ("--socket", self.socket) if self.socket else ()
        done = processes.run("prime-agent", [*args, *socket])
        if done.returncode:
            raise Refusal(
                Exit.CHANNEL,
                f"`prime-agent {args[0]}` failed: {processes.complaint(done)}",
                remedy="check its daemon",
            )
        return done.stdout


def _confirms(receipt: str, active: str) -> bool:
    """Of several JSON values, the last one counts."""
    rest, last = receipt.strip(), None
    try:
        while rest:
            last, end = json.JSONDecoder().raw_decode(rest)
            rest = rest[end:].lstrip()
    except ValueError:
        return False
    match last:
        case {
            "deliveryMode": "steer",
            "deliveryStatus": "queued" | "delivered",
            "target": {"activeSessionId": target},
        }:
            return bool(target == active)
    return False
