"""The entry points of the four programs, and of the agents' hook."""

import gc
import sys
from typing import NoReturn

from gitstore import git

from .streams import leave, open_closed_streams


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
