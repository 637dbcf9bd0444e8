"""A process that runs commands one after the other, each as if it had been started for it."""

import _thread
import contextlib
import gc
import marshal
import os
import runpy
import signal
import socket
import struct
import sys
import tempfile
import traceback
from importlib.metadata import distribution
from pathlib import Path

import psutil
import pygit2
from pygit2.enums import ConfigLevel

from gitstore.base import processtable

# Python and pygit2 read these once, as they start.
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "SSL_", "TZ")


class Runner:
    def __init__(self, interpreter):
        """The programs take the client `interpreter` for Python, to fetch in the background."""
        self.python, sys.executable = sys.executable, interpreter
        self.limits = Path("/proc/self/limits").read_bytes()
        self.settings = start_settings(os.environ)
        self.entries = {entry.name: entry.load() for entry in distribution("nxs-git").entry_points}
        self.exit = os._exit

    def can_stand_in(self, args, cwd, env, limits):
        return (
            start_settings(env) == self.settings
            and limits == self.limits
            and os.path.isdir(cwd)
            and "NXS_TEST_COLD" not in env
            # Only the three standard streams are handed over.
            and not any("/dev/fd/" in arg for arg in args)
        )

    def serve(self, line):
        """Ends with the first command that leaves something behind which only an exit clears."""
        os._exit = sys.exit
        let_go()
        clean = holdings()
        while descriptors := socket.recv_fds(line, 1, 1)[1]:
            code = self.answer(socket.socket(fileno=descriptors[0]))
            let_go()
            gc.collect()
            if holdings() != clean:
                self.exit(code)
            tell(line, code)
        self.exit(0)

    def answer(self, client):
        """The exit code of the client's command."""
        with client, contextlib.ExitStack() as stack:
            size, streams, _, _ = socket.recv_fds(client, 4, 3)
            for stream in streams:
                stack.callback(os.close, stream)
            try:
                request = client.recv(int.from_bytes(size), socket.MSG_WAITALL) if size else b""
                args, cwd, env, umask, limits = marshal.loads(request)
            except EOFError:  # The client was killed as it asked.
                return 1
            if not self.can_stand_in(args, cwd, env, limits):
                tell(client, 0)
                return 1
            tell(client, os.getpid())
            take_ancestors_of(client)
            take_streams(streams)
        become(args, cwd, env, umask)
        if args[0] == self.python:
            self.end_with_script(args[2:] if args[1] == "-P" else args[1:])
        return self.exit_code_of(self.entries[os.path.basename(args[0])])

    def end_with_script(self, words):
        """It may change any module."""
        code = self.exit_code_of(lambda: run_script(words))
        sys.stdout.flush()
        self.exit(code)

    def exit_code_of(self, program):
        try:
            program()
        except SystemExit as leaving:
            return leaving.code or 0
        except BaseException:
            traceback.print_exc()
            self.exit(1)
        return 0


def run_script(words):
    """What follows `python`: a file, `-c CODE` or `-m MODULE`, and the arguments."""
    os.setsid()  # As a fetch in the background is started.
    match words:
        case ["-c", code, *args]:
            sys.argv = ["-c", *args]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *args]:
            sys.argv = [module, *args]
            sys.modules.pop(module, None)
            runpy.run_module(module, run_name="__main__")
        case [path, *args]:
            sys.argv = [path, *args]
            runpy.run_path(path, run_name="__main__")


def let_go():
    """Of the streams and the folder of the last command."""
    with open(os.devnull, "r+b") as nothing:
        for number in range(3):
            os.dup2(nothing.fileno(), number)
    os.chdir("/")


def start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(READ_AT_START)}


def holdings():
    """Open files and their locks, threads, children, and what Ctrl-C does."""
    files, on_interrupt = os.listdir("/proc/self/fd"), signal.getsignal(signal.SIGINT)
    return files, _thread._count(), has_children(), on_interrupt


def has_children():
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def tell(connection, number):
    with contextlib.suppress(ConnectionError):
        connection.sendall(b"%10d" % number)


def take_ancestors_of(connection):
    """The pre-push step reads the flags of the `git push` above it, which a runner is not below."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    client, _, _ = struct.unpack("3i", credentials)
    processtable.ancestors = lambda: filter(
        None, (each.cmdline() for each in psutil.Process(client).parents())
    )


def take_streams(descriptors):
    """In new objects, so that nothing of an earlier command's is in their buffers."""
    for number, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        os.dup2(descriptors[number], number)
        first = getattr(sys, f"__{name}__")
        options = {"encoding": first.encoding, "errors": first.errors, "newline": "\n"}
        stream = open(number, mode, closefd=False, **options)  # noqa: SIM115
        stream.reconfigure(line_buffering=first.line_buffering or stream.isatty())
        setattr(sys, name, stream)


def become(args, cwd, env, umask):
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = args
    tempfile.tempdir = None
    # libgit2 has looked for the user's config under the server's HOME.
    home = os.path.expanduser("~")
    shared = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    pygit2.settings.search_path[ConfigLevel.GLOBAL] = home
    pygit2.settings.search_path[ConfigLevel.XDG] = f"{shared}/git"
