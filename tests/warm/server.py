"""server.py DESCRIPTOR [MODULE ...]: imports the programs, and hands each command to a runner.

A runner is a fork of this process. There are as many as commands have run at once.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import select
import socket
import sys

from runner import Runner, tell

from gitstore.base import libraries


def import_everything():
    # In an editable install, the commands do not lie below the library's folder.
    for package in ("gitstore", "gitstore.commands"):
        path = importlib.import_module(package).__path__
        for module in pkgutil.walk_packages(path, f"{package}.", onerror=lambda name: None):
            # Few tests need the MCP library, which takes a second. A module that cannot be
            # imported fails again in the command that needs it, where a test shows why.
            if ".mcp." not in module.name:
                with contextlib.suppress(Exception):
                    importlib.import_module(module.name)
    for name in libraries.__all__:
        getattr(libraries, name)


class Server:
    """It has a line to each runner. Connections go down it, and exit codes come back."""

    def __init__(self, listener):
        self.listener = listener
        self.runner = Runner(os.path.join(os.path.dirname(listener.getsockname()), "interpreter"))
        self.pids = {}
        self.clients = {}

    def serve(self):
        while True:
            ready, _, _ = select.select([0, self.listener, *self.pids], [], [])
            if 0 in ready:  # The test run is gone.
                os._exit(0)
            for line in self.pids.keys() & ready:
                self.report_exit(line)
            if self.listener in ready:
                idle = (line for line in self.pids if line not in self.clients)
                line = next(idle, None) or self.fork()
                self.clients[line], _ = self.listener.accept()
                socket.send_fds(line, [b"."], [self.clients[line].fileno()])

    def fork(self):
        line, its_end = socket.socketpair()
        if (pid := os.fork()) == 0:
            for other in (self.listener, line, *self.pids, *self.clients.values()):
                other.close()
            self.runner.serve(its_end)
        its_end.close()
        self.pids[line] = pid
        return line

    def report_exit(self, line):
        if said := line.recv(10, socket.MSG_WAITALL):
            code = int(said)
        else:
            code = os.waitstatus_to_exitcode(os.waitpid(self.pids.pop(line), 0)[1])
            line.close()
        if client := self.clients.pop(line, None):
            with client:
                tell(client, code)


if __name__ == "__main__":
    import_everything()
    for module in sys.argv[2:]:
        importlib.import_module(module)
    server = Server(socket.socket(fileno=int(sys.argv[1])))
    gc.freeze()
    server.serve()
