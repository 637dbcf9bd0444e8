"""The nxc commands."""

import textwrap
from typing import Any

import click

from gitstore.base.visible import visible_line
from gitstore.chat.message import MAX_MESSAGE, thread_as_json
from gitstore.chat.view import Thread

from .boundary import Command
from .output import emit
from .session import allow_secret, from_file, given_text, workspace

_text = click.argument("text", required=False)


@click.command(cls=Command, examples=['nxc send --to bob --ref 7k3q "Is the export paged?"'])
@_text
@click.option("--to", metavar="NAME", help="Whose inbox it goes to. Default: everyone's.")
@click.option("--ref", metavar="ITEM", help="The board item that it is about.")
@from_file
@allow_secret
def send(text: str | None, file: str | None, **options: Any) -> None:
    """Start a thread. TEXT may be - for stdin."""
    message = workspace().chat.send(given_text(text, file, MAX_MESSAGE), **options)
    emit(message, f"started thread {message.thread}")


@click.command(cls=Command, examples=['nxc reply --thread 2m9x "Yes, at 500 rows."'])
@_text
@click.option("--thread", metavar="ID", required=True, help="The thread, or the end of its id.")
@from_file
@allow_secret
def reply(text: str | None, file: str | None, thread: str, **options: Any) -> None:
    """Add a message to a thread. TEXT may be - for stdin."""
    message = workspace().chat.reply(thread, given_text(text, file, MAX_MESSAGE), **options)
    emit(message, f"replied in thread {message.thread}")


@click.command(cls=Command, examples=["nxc threads"])
def threads() -> None:
    """List all threads, the most recently active first."""
    _list(workspace().chat.threads(), "no threads")


@click.command(cls=Command, examples=["nxc inbox", "NXS_ACTOR=reviewer nxc inbox"])
def inbox() -> None:
    """List what awaits you: messages to you or to everyone, and replies."""
    _list(workspace().chat.inbox(), "nothing awaits your reply", with_reply=True)


@click.command(cls=Command, examples=["nxc done 2m9x"])
@click.argument("thread", metavar="ID")
def done(thread: str) -> None:
    """Take a thread out of your inbox without a reply."""
    dismissed = workspace().chat.done(thread)
    emit(dismissed, f"done with thread {dismissed.thread}")


@click.command(cls=Command, examples=["nxc show 2m9x"])
@click.argument("thread", metavar="ID")
def show(thread: str) -> None:
    """Print a thread."""
    messages = workspace().chat.show(thread)
    first = messages[0]
    blocks = [f"thread {first.thread}{_address(first.to, first.ref)}"]
    blocks += [
        visible_line(f"{m.author}  {m.time}") + "\n" + textwrap.indent(m.body, "    ")
        for m in messages
    ]
    emit(thread_as_json(messages), "\n\n".join(blocks))


def _list(found: list[Thread], nothing: str, with_reply: bool = False) -> None:
    lines = []
    for t in found:
        lines.append(f"{t.thread}  {t.author}{_address(t.to, t.ref)} ({t.count}): {t.subject}")
        if with_reply and t.count > 1:
            lines.append(f"  {t.last_author}: {t.last_line}")
    emit(found, "\n".join(map(visible_line, lines)) or nothing)


def _address(to: str | None, ref: str | None) -> str:
    return (f" to {to}" if to else "") + (f" about {ref}" if ref else "")
