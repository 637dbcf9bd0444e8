"""The command classes, their shared options, and the one place where errors become output."""

import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from gitstore.base.errors import NxsError
from gitstore.base.jsonform import json_line

from . import output

Tasks = Mapping[str, Mapping[str, str]]


class Command(click.Command):
    """Takes --json. `examples` are shell lines that end its --help."""

    usage_exit = 2

    def __init__(self, *args: Any, examples: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.examples = examples
        self.params.append(flag(["--json"], "Print one line of JSON.", _note_json))

    def get_help_option(self, ctx: click.Context) -> click.Option:
        return _HELP

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_epilog(ctx, formatter)
        if self.examples:
            with formatter.section("Examples"):
                formatter.write("".join(f"  {line}\n" for line in self.examples))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            error.ctx = error.ctx or ctx
            raise


class Group(Command, click.Group):
    """Also takes -C. `tasks` has the verbs under the headings that --help shows.

    A verb maps to "module:name", which is imported only when it is needed.
    """

    command_class = Command
    group_class = type

    def __init__(self, *args: Any, tasks: Tasks | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tasks = tasks or {}
        self.lazy = {verb: place for verbs in self.tasks.values() for verb, place in verbs.items()}
        self.elsewhere: dict[str, str] = {}
        """For a verb that this program lacks, the command to suggest."""
        self.params.append(
            click.Option(
                ["-C"],
                metavar="DIR",
                multiple=True,
                is_eager=True,
                expose_value=False,
                callback=_change_directory,
                help="Run as if started in DIR.",
            )
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (meant := self.elsewhere.get(args[0])) and args[0] not in self.list_commands(ctx):
            ctx.fail(f"no command '{args[0]}'; try `{meant}`")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, verbs in (self.tasks or {"Commands": dict.fromkeys(self.commands, "")}).items():
            commands = {verb: self.get_command(ctx, verb) for verb in verbs}
            rows = [(v.ljust(width), c.get_short_help_str(200)) for v, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.lazy]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.lazy:
            return super().get_command(ctx, cmd_name)
        module, name = self.lazy[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f".{module}", __package__), name)
        return command


def flag(names: list[str], help: str, act: Callable[[click.Context], None]) -> click.Option:
    """An option that acts as soon as it is read.

    Click's own --help and --version look for a translation at every start, which loads `locale`.
    """

    def callback(ctx: click.Context, _: click.Parameter, given: bool) -> None:
        if given and not ctx.resilient_parsing:
            act(ctx)

    return click.Option(
        names, is_flag=True, is_eager=True, expose_value=False, callback=callback, help=help
    )


def _note_json(ctx: click.Context) -> None:
    ctx.meta[output.JSON_FLAG] = True


def _show_help(ctx: click.Context) -> None:
    output.say(ctx.get_help())
    ctx.exit()


_HELP = flag(["-h", "--help"], "Show this message and exit.", _show_help)


def _change_directory(_ctx: click.Context, _: click.Parameter, folders: Sequence[str]) -> None:
    for folder in filter(None, folders):
        try:
            os.chdir(folder)
        except OSError as error:
            raise NxsError(
                "no_workspace", f"cannot change to '{folder}': {error.strerror}", remedy="check -C"
            ) from None


def run(program: Group, args: Sequence[str]) -> int:
    """Run one command line and return its exit code. No exception leaves."""
    try:
        try:
            code = program.main(args, program.name, standalone_mode=False)
            return code if isinstance(code, int) else 0
        except (click.Abort, KeyboardInterrupt):
            output.complain("interrupted")
            return 130
        except click.exceptions.NoArgsIsHelpError as error:
            if _asked_for_json(args):
                return _refuse(_usage(click.UsageError("no command given", error.ctx)), args)
            output.complain(error.format_message())
            return _usage(error).exit_code
        except click.UsageError as error:
            return _refuse(_usage(error), args)
        except output.OutputFailed as error:
            return _refuse(_as_refusal(error), ())
        except Exception as error:
            if os.environ.get("NXS_DEBUG"):
                raise
            return _refuse(_as_refusal(error), args)
    except BrokenPipeError:
        return 1


def _usage(error: click.UsageError) -> NxsError:
    msg = error.format_message().rstrip(".")
    ctx = error.ctx
    if ctx is not None:
        takes_text = any(isinstance(param, click.Argument) for param in ctx.command.params)
        if isinstance(error, click.NoSuchOption) and takes_text:
            msg += "; text that starts with '-' goes last, after '--'"
        msg += f"; see `{ctx.command_path} --help`"
    refusal = NxsError("validation", msg)
    refusal.exit_code = getattr(ctx.command, "usage_exit", 2) if ctx else 2
    return refusal


def _asked_for_json(args: Sequence[str]) -> bool:
    # Read from the words themselves, since parsing may be what failed.
    return "--json" in (args[: args.index("--")] if "--" in args else args)


def _refuse(refusal: NxsError, args: Sequence[str]) -> int:
    if _asked_for_json(args):
        try:
            output.say(json_line(refusal.envelope()))
            return refusal.exit_code
        except output.OutputFailed:
            pass  # Stdout itself is what failed; stderr may still work.
    output.complain(f"error: {refusal.msg}" + (f"; {refusal.hint}" if refusal.hint else ""))
    return refusal.exit_code


def _as_refusal(error: Exception) -> NxsError:
    from gitstore.hosts.known import as_refusal

    return as_refusal(error)
