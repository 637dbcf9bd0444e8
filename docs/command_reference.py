"""Writes commands.md from the programs' own help. Run it with `make docs`."""

import re
from collections.abc import Iterator
from pathlib import Path

import click
from gitstore.commands.programs import program

PAGE = Path(__file__).with_name("commands.md")
_HEAD = """\
# Commands

This page is generated from the programs' `--help`. Every command also takes `--json` and `-h`, and
`-C DIR` goes before the verb. The [reference](reference.md) has the JSON fields, errors, limits and
settings.

[nxs](#nxs) · [nxm](#nxm) · [nxf](#nxf) · [nxc](#nxc)
"""
_ON_EVERY_COMMAND = r"(?m)^  (--json|-h, --help|-C DIR)  .*\n"
_ONCE = ("guide", "completion")


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100)
    shown = re.sub(_ON_EVERY_COMMAND, "", f"{command.get_help(context)}\n")
    shown = re.sub(r"\nOptions:\n(?!  )", "", shown)
    yield f"\n{'###' if parent else '##'} {context.command_path}\n\n```text\n{shown}```\n"
    if isinstance(command, click.Group):
        for verb in command.list_commands(context):
            inner = command.get_command(context, verb)
            is_repeated = verb in _ONCE and not parent and name != "nxs"
            if inner and not inner.hidden and not is_repeated:
                yield from _sections(inner, verb, context)


def text() -> str:
    programs = ("nxs", "nxm", "nxf", "nxc")
    return _HEAD + "".join(part for n in programs for part in _sections(program(n), n, None))


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
