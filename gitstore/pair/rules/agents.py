"""The kinds of agent and their command lines. The executable has the name of the kind."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

BYPASS = "bypassPermissions"
MODES = ("plan", "manual", "dontAsk", "acceptEdits", "auto", BYPASS)
_CODEX_AUTO = ("-a on-request -s workspace-write", "auto")
_PI_SESSION = ("-r", "--resume", "--session", "--session-id", "--fork")
_MUSE_OPEN = ("--approval-mode never --disable-sandbox", BYPASS)


@dataclass(frozen=True)
class Agent:
    kind: str
    exit: str = "/quit"
    # Mode asked for: the flags that are passed, and the mode that they really amount to.
    # An agent without modes never asks before it acts.
    modes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    default_mode: str | None = None
    permission_flags: tuple[str, ...] = ()
    trust: tuple[str, ...] = ()
    trust_flags: tuple[str, ...] = ()
    # Whether its sandbox needs the store by --add-dir. Claude has that flag too, but meets it
    # with a trust dialog at every start.
    add_dir: bool = False
    # How a message reaches it while it works.
    steer: Literal["prompt", "store", "daemon"] = "prompt"
    escapes: int = 1
    # ARGS, MODEL, TEMP and PROMPT are filled in.
    preflight: str = ""
    preflight_tries: int = 1
    rotates: bool = True
    retries_provider: bool = True
    needs: str | None = None
    # What takes up an old conversation: alone, with a value that may follow, or as a subcommand.
    resume_switches: tuple[str, ...] = ("--continue",)
    resume_flags: tuple[str, ...] = ("--resume", "--session", "--session-id")
    resume_commands: tuple[str, ...] = ()
    # The options whose value must not be taken for such a subcommand or its argument.
    value_flags: tuple[str, ...] = ()
    # False for a kind that is not listed here, and so runs on its own flags alone.
    translated: bool = True


_ROWS = (
    Agent(
        "claude",
        exit="/exit",
        modes={mode: (f"--permission-mode {mode}", mode) for mode in MODES},
        permission_flags=("--permission-mode", "--dangerously-skip-permissions"),
        resume_switches=("-c", "--continue", "--fork-session"),
        resume_flags=("-r", "--resume", "--session-id", "--from-pr", "--teleport"),
    ),
    Agent(
        "codex",
        modes={
            "plan": ("-a on-request -s read-only", "plan"),
            "manual": _CODEX_AUTO,
            "dontAsk": ("-a never -s workspace-write", "dontAsk"),
            "acceptEdits": _CODEX_AUTO,
            "auto": _CODEX_AUTO,
            BYPASS: ("--dangerously-bypass-approvals-and-sandbox", BYPASS),
        },
        permission_flags=(
            "-a",
            "--ask-for-approval",
            "-s",
            "--sandbox",
            "--full-auto",
            "--approve-for-me",
            "--yolo",
            "--dangerously-bypass-approvals-and-sandbox",
        ),
        add_dir=True,
        resume_switches=("--last", "--all", "--include-non-interactive"),
        resume_commands=("resume", "fork"),
        value_flags=(
            *("-a", "--ask-for-approval", "-s", "--sandbox", "-c", "--config", "-m", "--model"),
            *("-p", "--profile", "-C", "--cd", "-i", "--image", "--add-dir", "--enable"),
            *("--disable", "--local-provider", "--remote", "--remote-auth-token-env", "--env"),
        ),
    ),
    Agent(
        "devin",
        exit="/exit",
        modes={
            "plan": ("--permission-mode auto", "plan"),
            "manual": ("--permission-mode smart", "auto"),
            "dontAsk": ("--permission-mode dangerous", BYPASS),
            "acceptEdits": ("--permission-mode accept-edits", "acceptEdits"),
            "auto": ("--permission-mode smart", "auto"),
            BYPASS: ("--permission-mode dangerous", BYPASS),
        },
        default_mode=BYPASS,
        permission_flags=("--permission-mode",),
        trust=("--respect-workspace-trust", "false"),
        trust_flags=("--respect-workspace-trust",),
        steer="store",
        escapes=2,
        resume_switches=("-c", "--continue"),
        resume_flags=("-r", "--resume"),
    ),
    Agent(
        "pi",
        trust=("--approve",),
        trust_flags=("--approve", "-a", "--no-approve", "-na"),
        preflight="--no-session --no-approve --no-context-files --no-skills -p ARGS PROMPT",
        resume_switches=("-c", "--continue"),
        resume_flags=_PI_SESSION,
        preflight_tries=2,
    ),
    Agent(
        "prime-agent",
        steer="daemon",
        preflight="ARGS --cwd TEMP --no-session --no-context-files --no-skills "
        "--no-prompt-templates --print --mode text PROMPT",
        preflight_tries=2,
        retries_provider=False,
        resume_switches=("-c", "--continue"),
        resume_flags=_PI_SESSION,
        # Only Herdr tells which daemon session a pane holds, and only that one may be stopped.
        needs="herdr",
    ),
    Agent(
        "muse",
        modes={
            **dict.fromkeys(MODES, _MUSE_OPEN),
            "plan": ("--approval-mode never --disable-write", "plan"),
            BYPASS: ("--yolo", BYPASS),
        },
        permission_flags=(
            *("--approval-mode", "--permission-profile", "--yolo"),
            *("--disable-approval", "--disable-sandbox", "--disable-write"),
        ),
        trust=("--trust-workspace",),
        trust_flags=("--trust-workspace",),
        preflight="exec MODEL PROMPT",
        rotates=False,
    ),
)


AGENTS = {agent.kind: agent for agent in _ROWS}


def is_kind(name: str) -> bool:
    """Whether it can be the name of a program on PATH."""
    return bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", name))


def agent_of(kind: str) -> Agent:
    return AGENTS.get(kind) or Agent(kind, exit="/exit", translated=False)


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
