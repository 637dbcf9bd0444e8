"""Timing whole processes, and calls to a running MCP server."""

import json
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

# A child starts with its parent's peak memory, so a small process stands in between.
_LAUNCHER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status > 0)
"""

# Against another install, this takes each row's measured side and its number of pairs.
in_place_of_pairs = None


def program(name):
    return str(Path(sysconfig.get_path("scripts"), name))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run(cwd, *command, stdin=b""):
    """How long the command takes."""
    quiet = {"input": stdin, "stdout": subprocess.DEVNULL}
    return seconds(lambda: subprocess.run(command, cwd=cwd, check=True, **quiet))


def peak_mb(cwd, *command, stdin=b""):
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    return float(
        subprocess.run(launch, cwd=cwd, check=True, input=stdin, stdout=subprocess.PIPE).stdout
    )


def paired(ours, theirs, pairs):
    """Median milliseconds of each, and the median of the pairs' ratios. The order alternates."""
    if in_place_of_pairs:
        return in_place_of_pairs(ours, pairs)
    times = []
    for number in range(pairs):
        times.append((ours(), theirs()) if number % 2 else (theirs(), ours())[::-1])
    return {
        "ms": statistics.median(a for a, _ in times) * 1000,
        "against_ms": statistics.median(b for _, b in times) * 1000,
        "ratio": statistics.median(a / b for a, b in times),
        "pairs": pairs,
    }


class Server:
    """Bare JSON-RPC over stdio, so that no client library adds to either side's time."""

    def __init__(self, command, cwd=None, env=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, cwd=cwd, env=env, **pipes)
        client = {"name": "bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def call(self, tool, **arguments):
        """How long the call takes."""
        return seconds(lambda: self._ask("tools/call", name=tool, arguments=arguments))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._process:
            self._process.terminate()

    def _ask(self, method, **params):
        self._send(id=1, method=method, params=params)
        while "id" not in (answer := json.loads(self._process.stdout.readline())):
            pass
        if "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(answer)

    def _send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()
