"""Reading an agent's own command line."""

from collections.abc import Iterator, Sequence

from .agents import Agent


def values(args: Sequence[str], *names: str) -> Iterator[str]:
    """Each value of an option, given as `--name value`, `--name=value` or `-nvalue`."""
    for arg, following in zip(args, [*args[1:], None], strict=False):
        name, equals, rest = arg.partition("=")
        if name in names and (equals or following is not None):
            yield rest if equals else following or ""
        elif arg[:2] in names and arg[2:]:
            yield arg[2:]


def option(args: Sequence[str], *names: str) -> str | None:
    """The last value of an option."""
    return next(reversed([*values(args, *names)]), None)


def has(args: Sequence[str], flags: Sequence[str]) -> bool:
    return any(arg.partition("=")[0] in flags for arg in args)


def split_resuming(agent: Agent, args: Sequence[str]) -> tuple[list[str], list[str]]:
    """The arguments that a fresh conversation keeps, and those that take up an old one."""
    kept: list[str] = []
    once: list[str] = []
    subcommand = False
    for previous, arg in zip(["", *args], args, strict=False):
        if previous in agent.value_flags:
            resumes = False
        elif arg.startswith("-"):
            resumes = has([arg], (*agent.resume_switches, *agent.resume_flags))
        else:
            subcommand = subcommand or arg in agent.resume_commands
            resumes = subcommand or previous in agent.resume_flags
        (once if resumes else kept).append(arg)
    return kept, once
