"""The entry points of the four programs, and of the agents' hook."""

import contextlib
import gc
import os
import sys
from typing import NoReturn

from gitstore import git


def _take_process() -> None:
    open_closed_streams()
    git.pygit2_is_shared = False
    # Imports make many objects and no garbage; not scanning them saves a tenth of a read.
    gc.disable()


def start(name: str) -> NoReturn:
    _take_process()
    try:
        from .boundary import run
        from .programs import program
    except KeyboardInterrupt:
        leave(130)
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    leave(run(program(name), sys.argv[1:]))


def nxs() -> NoReturn:
    start("nxs")


def nxm() -> NoReturn:
    start("nxm")


def nxf() -> NoReturn:
    start("nxf")


def nxc() -> NoReturn:
    start("nxc")


def nxs_hook() -> NoReturn:
    _take_process()  # It is too short for garbage to matter later.
    from .agent_hook import run

    leave(run(sys.argv[1:]))


def open_closed_streams() -> None:
    """As in git, a closed stream is the null device. Else the next file opened would become it."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            null = open(os.devnull, mode, encoding="utf-8")  # noqa: SIM115
            os.set_inheritable(null.fileno(), True)
            setattr(sys, name, null)


def leave(code: int) -> NoReturn:
    """Exit without taking the interpreter apart, which takes a tenth as long as a read.

    The caller has closed what it opened, and has reported a stream that failed.
    """
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError):  # The MCP server closes stdout.
            stream.flush()
    os._exit(code)
