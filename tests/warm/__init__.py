"""Runs our programs in processes that have already imported them.

The start is most of a command's time. Each command still has its own environment, folder, streams,
locks and exit code. Wherever the start itself could matter, a new process is used:
`Runner.can_stand_in` in runner.py has the cases. NXS_TEST_COLD=1 always uses one.
"""

import contextlib
import os
import selectors
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.warm import client

PROGRAMS = ("nxs", "nxm", "nxf", "nxc", "nxs-hook")
SCRIPTS = sysconfig.get_path("scripts")
_HERE = Path(__file__).parent
_folder = None


@contextlib.contextmanager
def serving(env, *also_imported):
    """While this lasts, `run` is warm. `env` has the settings with which Python starts."""
    global _folder
    # Windows cannot fork, and the system libraries of macOS do not survive it.
    if sys.platform != "linux" or os.environ.get("NXS_TEST_COLD"):
        yield
        return
    # A socket's path has room for 107 bytes, which a test's own folder may exceed.
    with tempfile.TemporaryDirectory(prefix="warm") as folder:
        address = f"{folder}/socket"
        scripts = {name: f"{SCRIPTS}/{name}" for name in PROGRAMS}
        for name, script in {**scripts, "interpreter": sys.executable}.items():
            words = [sys.executable, "-IS", str(_HERE / "client.py"), address, script]
            Path(folder, name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
            Path(folder, name).chmod(0o755)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen(128)
            server = subprocess.Popen(
                [sys.executable, _HERE / "server.py", str(listener.fileno()), *also_imported],
                env={**env, "HOME": folder},
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        outer, _folder = _folder, folder
        try:
            yield
        finally:
            _folder = outer
            server.kill()
            assert server.communicate() == (b"", b"")


def run(args, *, cwd, input, env, timeout):
    """As `subprocess.run` with both outputs captured. `python` is the one that runs the tests."""
    script = _our_script(args[0], env)
    if args[0] == "python":
        script, args = sys.executable, [sys.executable, *args[1:]]
    if _folder and script:
        if done := _handed_over([script, *args[1:]], os.path.abspath(cwd), input, env, timeout):
            return done
    elif args[0] in ("git", "sh", "bash"):
        env = {**env, "PATH": with_clients(env["PATH"])}
    return subprocess.run(args, cwd=cwd, input=input, env=env, timeout=timeout, capture_output=True)


def _our_script(name, env):
    found = name in PROGRAMS and shutil.which(name, path=env["PATH"])
    return found if found and os.path.samefile(found, f"{SCRIPTS}/{name}") else None


def with_clients(path):
    """Hooks and scripts find a client just where they would have found the program."""
    folders = path.split(os.pathsep)
    if _folder and SCRIPTS in folders:
        folders.insert(folders.index(SCRIPTS), _folder)
    return os.pathsep.join(folders)


def _handed_over(args, cwd, input, env, timeout):
    """None if the server declines."""
    with contextlib.ExitStack() as stack:

        def pipe():
            ends = zip(os.pipe(), ("rb", "wb"), strict=True)
            return [stack.enter_context(open(end, mode, buffering=0)) for end, mode in ends]

        (its_in, stdin), (stdout, its_out), (stderr, its_err) = pipe(), pipe(), pipe()
        streams = (its_in, its_out, its_err)
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.connect(f"{_folder}/socket")
        pid = client.ask(connection, args, cwd, env, [stream.fileno() for stream in streams])
        if not pid:
            return None
        for stream in streams:
            stream.close()
        try:
            out, err, code = _exchange(stdin, input, [stdout, stderr, connection], timeout)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            raise
        return subprocess.CompletedProcess(args, int(code), out, err)


def _exchange(sink, data, sources, timeout):
    """Write `data` to the sink, and return all that each source gives until it ends."""
    received = {source: bytearray() for source in sources}
    deadline, data = time.monotonic() + timeout, memoryview(data)
    os.set_blocking(sink.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(sink, selectors.EVENT_WRITE)
        for source in sources:
            selector.register(source, selectors.EVENT_READ)
        while selector.get_map():
            if time.monotonic() > deadline:
                raise TimeoutError(f"the program has not ended after {timeout} seconds")
            for key, _ in selector.select(deadline - time.monotonic()):
                if key.fileobj is sink:
                    try:
                        data = data[os.write(key.fd, data) :]
                    except BrokenPipeError:
                        data = b""
                    if not data:
                        selector.unregister(sink)
                        sink.close()
                elif chunk := os.read(key.fd, 1 << 16):
                    received[key.fileobj] += chunk
                else:
                    selector.unregister(key.fileobj)
    return [bytes(chunks) for chunks in received.values()]
