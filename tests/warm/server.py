"""server.py DESCRIPTOR: imports the programs, and forks for each command that the socket brings."""

import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import select
import signal
import socket
import struct
import sys
from importlib.metadata import distribution
from pathlib import Path

import psutil
import pygit2
from pygit2.enums import ConfigLevel

from gitstore.base import libraries, processtable

# Python and pygit2 read these once, as they start.
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "SSL_", "TZ")


def import_everything():
    # In an editable install, the commands do not lie below the library's folder.
    for package in ("gitstore", "gitstore.commands"):
        path = importlib.import_module(package).__path__
        for module in pkgutil.walk_packages(path, f"{package}.", onerror=lambda name: None):
            # The MCP library would double the size of every fork. A module that cannot be
            # imported fails again in the command that needs it, where a test shows why.
            if ".mcp." not in module.name:
                with contextlib.suppress(Exception):
                    importlib.import_module(module.name)
    for name in libraries.__all__:
        getattr(libraries, name)


def start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


class Server:
    def __init__(self, listener):
        self.listener = listener
        self.limits = Path("/proc/self/limits").read_bytes()
        self.entries = {entry.name: entry.load() for entry in distribution("nxs-git").entry_points}
        self.waiting = {}

    def can_stand_in(self, args, cwd, env, limits):
        return (
            start_settings(env) == start_settings(os.environ)
            and limits == self.limits
            and os.path.isdir(cwd)
            and "NXS_TEST_COLD" not in env
            # Only the three standard streams are handed over.
            and not any("/dev/fd/" in arg for arg in args)
        )

    def serve(self):
        """Returns only in a fork, with the entry point to call."""
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            ready, _, _ = select.select([0, woken, self.listener], [], [])
            if 0 in ready:  # The test run is gone.
                os._exit(0)
            if woken in ready:
                os.read(woken, 4096)
                self.report_exits()
            if self.listener in ready and (entry := self.accept()):
                signal.set_wakeup_fd(-1)
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.close(woken)
                os.close(wake)
                return entry

    def accept(self):
        connection, _ = self.listener.accept()
        size, streams, _, _ = socket.recv_fds(connection, 4, 3)
        try:
            request = connection.recv(int.from_bytes(size), socket.MSG_WAITALL) if size else b""
            args, cwd, env, umask, limits = marshal.loads(request)
            pid = os.fork() if self.can_stand_in(args, cwd, env, limits) else None
        except EOFError:  # The client was killed as it asked.
            pid = None
        if pid == 0:
            take_ancestors_of(connection)
            for other in (self.listener, connection, *self.waiting.values()):
                other.close()
            become(args, cwd, env, umask, streams)
            return self.entries[os.path.basename(args[0])]
        for stream in streams:
            os.close(stream)
        tell(connection, pid or 0)
        if pid:
            self.waiting[pid] = connection
        else:
            connection.close()
        return None

    def report_exits(self):
        while self.waiting and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with self.waiting.pop(ended[0]) as connection:
                tell(connection, os.waitstatus_to_exitcode(ended[1]))


def tell(connection, number):
    with contextlib.suppress(ConnectionError):
        connection.sendall(b"%10d" % number)


def take_ancestors_of(connection):
    """The pre-push step reads the flags of the `git push` above it, which a fork is not below."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    client, _, _ = struct.unpack("3i", credentials)
    processtable.ancestors = lambda: filter(
        None, (each.cmdline() for each in psutil.Process(client).parents())
    )


def become(args, cwd, env, umask, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = args
    # libgit2 has looked for the user's config under this server's HOME.
    home = os.path.expanduser("~")
    shared = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    pygit2.settings.search_path[ConfigLevel.GLOBAL] = home
    pygit2.settings.search_path[ConfigLevel.XDG] = f"{shared}/git"


if __name__ == "__main__":
    import_everything()
    server = Server(socket.socket(fileno=int(sys.argv[1])))
    gc.freeze()
    sys.exit(server.serve()())
