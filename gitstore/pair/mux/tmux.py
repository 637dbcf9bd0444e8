"""tmux. It knows nothing of agents, so their state is read off the screen.

The sidekick is the pane's own process, with no shell behind it. When it exits the pane stays,
dead, with its last screen, and nothing that is typed there can run.
"""

import os
from pathlib import Path

from gitstore.base import processtable
from gitstore.pair import processes
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.state import Seat

from .base import AgentStart, Key, Mux, Status, forwarded, is_shell

_KEYS = {"enter": "Enter", "esc": "Escape", "ctrl+d": "C-d"}
# Pane ids start again with each server, so an occupant names the server.
_SERVER = "#{pid}.#{start_time}"


class Tmux(Mux):
    name = "tmux"
    inside_variable = "TMUX"
    pane_variable = "TMUX_PANE"

    def claim(self, seat: Seat) -> str:
        # Typed by a person, this command is the foreground, and the pane's occupant is a shell.
        typed = processtable.leads_terminal_of(self.pid(seat))
        return self._show(seat.pane_id, f"{_SERVER} {'sh' if typed else '#{pane_current_command}'}")

    def size(self, pane: str) -> tuple[int, int]:
        width, height = self._show(pane, "#{pane_width} #{pane_height}").split()
        return int(width), int(height)

    def open(self, beside: str, where: str, cwd: Path, label: str) -> str:
        if where == "tab":
            place = ["new-window", "-a", "-n", label, "-t", self._show(beside, "#{window_id}")]
        else:
            place = ["split-window", "-h" if where == "right" else "-v", "-t", beside]
        # `cat` holds the pane until `start` replaces it.
        return self._call(*place, "-d", "-P", "-F", "#{pane_id}", "cat", "-").strip()

    def is_vacant(self, seat: Seat) -> bool:
        if (pane := self._pane(seat.pane_id)) is None:
            return False
        server, dead, command = pane
        return dead and server == seat.occupant if seat.occupant else dead or is_shell(command)

    def start(self, seat: Seat, start: AgentStart) -> str:
        variables = [f"-e{variable}" for variable in forwarded()]
        self._call("set-option", "-p", "-t", seat.pane_id, "remain-on-exit", "on")
        # The folder is an argument, since tmux would expand `#(...)` in the value of -c.
        self._call(
            *("respawn-pane", "-k", "-t", seat.pane_id, *variables),
            *("/bin/sh", "-c", 'cd "$0" && exec "$@"', str(start.cwd)),
            *(processes.find(start.kind), *start.args),
        )
        return self._show(seat.pane_id, _SERVER)

    def status(self, seat: Seat) -> Status:
        if (pane := self._pane(seat.pane_id)) is None:
            return "absent"
        server, dead, command = pane
        # A master has a shell behind it, which must never be handed a prompt.
        same = seat.occupant == server or (
            seat.occupant == f"{server} {command}" and not is_shell(command)
        )
        return "present" if same and not dead else "absent"

    def screen(self, pane: str) -> str:
        capture = ("capture-pane", "-p", "-J", "-t", pane)
        text = self._call(*capture)
        # The notice in a dead pane pushes the top line out. A live pane's history is stale.
        return self._call(*capture, "-S", "-1") if "\nPane is dead" in text else text

    def styled_screen(self, pane: str) -> str:
        return self._call("capture-pane", "-p", "-J", "-e", "-t", pane)

    def write(self, seat: Seat, line: str) -> None:
        buffer = f"nxs-{os.urandom(6).hex()}"
        self._call("load-buffer", "-b", buffer, "-", stdin=line)
        self._leave_copy_mode(seat.pane_id)
        # Pasting into a dead pane ends the whole server in some releases; `if-shell` checks
        # and pastes in one step.
        paste = f"paste-buffer -p -d -b {buffer} -t {seat.pane_id}"
        drop = f"delete-buffer -b {buffer}"
        self._call("if-shell", "-F", "-t", seat.pane_id, "#{pane_dead}", drop, paste)

    def press(self, pane: str, key: Key) -> None:
        self._leave_copy_mode(pane)
        self._call("send-keys", "-t", pane, _KEYS[key])

    def clear_input(self, pane: str) -> None:
        self._call("send-keys", "-t", pane, "C-u")

    def pid(self, seat: Seat) -> int:
        return int(self._show(seat.pane_id, "#{pane_pid}"))

    def close(self, pane: str) -> None:
        self._call("kill-pane", "-t", pane)

    def _leave_copy_mode(self, pane: str) -> None:
        """While a person scrolls in a pane, keys go to tmux and not to the agent."""
        self._call("copy-mode", "-q", "-t", pane)

    def _pane(self, pane: str) -> tuple[str, bool, str] | None:
        """The server, whether the pane is dead, and its foreground command."""
        layout = f"#{{pane_id}} {_SERVER} #{{pane_dead}} #{{pane_current_command}}"
        for line in self._call("list-panes", "-a", "-F", layout).splitlines():
            if line.startswith(f"{pane} "):
                _, server, dead, command = line.split(" ", 3)
                return server, dead == "1", command
        return None

    def _show(self, pane: str, layout: str) -> str:
        # For a pane that is gone, display-message prints empty values instead of failing.
        if self._pane(pane) is None:
            raise Refusal(
                Exit.CHANNEL,
                f"tmux has no pane '{pane}'",
                remedy="`tmux list-panes -a` shows ids like %3",
            )
        return self._call("display-message", "-p", "-t", pane, layout).strip()

    def _call(self, *args: str, stdin: str = "") -> str:
        # An argument that ends in a semicolon would end the command and start another.
        words = [arg[:-1] + "\\;" if arg.endswith(";") else arg for arg in args]
        done = processes.run("tmux", words, stdin=stdin)
        if done.returncode:
            raise self.failure(args[:1], done)
        return done.stdout
