"""What the pair's verbs share: their class, their arguments, and how a result is printed."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from gitstore.pair import mux
from gitstore.pair.agents.channel import Channel
from gitstore.pair.clock import CHECK_IN
from gitstore.pair.outcome import Outcome, json_of
from gitstore.pair.record.store import PairStore
from gitstore.pair.rules.document import field_lines

from .. import output
from ..boundary import Command

F = TypeVar("F", bound=Callable[..., Any])


class PairCommand(Command):
    usage_exit = 1  # 2 means that the multiplexer or the sidekick failed.


def verb(name: str, *examples: str) -> Callable[[Callable[..., Any]], PairCommand]:
    """Each example is what follows `nxs pair NAME`."""
    lines = [f"nxs pair {name} {example}".rstrip() for example in examples]
    return click.command(name, cls=PairCommand, examples=lines)


def open_store(reference: str) -> PairStore:
    return PairStore.open(reference, output.warn)


def open_channel(reference: str) -> Channel:
    return Channel(open_store(reference), mux.detect())


def timeout_option(function: F) -> F:
    return click.option(
        "--timeout", type=click.IntRange(0, 10**10), metavar="MS", help="How long to wait."
    )(function)


def wait_options(function: F) -> F:
    every = click.option(
        "--every", type=float, metavar="MIN", help="Check in after this long.  [default: 9]"
    )
    return timeout_option(every(function))


def seconds(timeout: int | None, every: float | None = None) -> float:
    if every is None:
        return CHECK_IN if timeout is None else timeout / 1000
    if timeout is not None or not 0 < every < math.inf:
        raise click.UsageError("give either --timeout or --every, the latter above 0")
    return every * 60


def emit(fields: Mapping[str, object], text: str) -> None:
    output.emit(json_of(fields), text)


def show(outcome: Outcome, text: str | None = None) -> int:
    """Print `name: value` lines, one for each item of a list, and return the exit code."""
    emit(outcome.fields, "\n".join(field_lines(outcome.fields)) if text is None else text)
    return int(outcome.code)
