"""From the master's permission mode to the sidekick's command line, and back."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .agents import AGENTS, BYPASS, MODES, Agent, has, option, split_resuming, values

UNKNOWN = "unknown"
QUESTION = "Reply with exactly: OK"
_CODEX_PROFILE = "default_permissions"
# The options that decide which model answers a preflight, and whether it may.
_MODEL_OPTIONS = ("--model", "--provider", "--contributor-mode", "--permission-profile")


@dataclass(frozen=True)
class Launch:
    """`native` are the user's own arguments; `args` holds them after ours."""

    kind: str
    native: tuple[str, ...]
    args: tuple[str, ...]
    mode: str


def launch(
    agent: Agent,
    native: Sequence[str],
    asked: str | None,
    master: str,
    store: str,
    granted: Sequence[str] = (),
) -> Launch:
    """`asked` is --permission: a mode, `none` for no flags, or None for the default.

    `granted` are the folders that the user lets a sandboxed agent write, besides the store.
    """
    ours: list[str] = []
    if not agent.translated:
        mode = UNKNOWN
    elif not agent.modes:
        mode = BYPASS
    elif _sets_mode(agent, native):
        mode = mode_of(agent.kind, native) or UNKNOWN
    elif asked == "none":
        mode = UNKNOWN
    else:
        flags, mode = agent.modes[asked or agent.default_mode or master]
        ours += flags.split()
    if not has(native, agent.trust_flags):
        ours += agent.trust
    # Codex refuses to start with a writable folder in a read-only sandbox.
    if agent.add_dir and mode != "plan":
        ours += [f"--add-dir={folder}" for folder in (store, *granted)]
    return Launch(agent.kind, tuple(native), (*ours, *native), mode)


def _sets_mode(agent: Agent, native: Sequence[str]) -> bool:
    if agent.kind == "codex" and (_codex_mode(native) or codex_setting(native, _CODEX_PROFILE)):
        return True
    return has(native, agent.permission_flags)


def caution(sidekick: Launch, master: str) -> str | None:
    """The warning that is due when the sidekick may do more than the master."""
    if sidekick.mode == UNKNOWN and master != BYPASS:
        return (
            f"{sidekick.kind} runs in a mode that cannot be read from its flags, "
            f"which may be wider than the master's ({master})"
        )
    if sidekick.mode != UNKNOWN and MODES.index(sidekick.mode) > MODES.index(master):
        return f"{sidekick.kind} runs with {sidekick.mode}, wider than the master's {master}"
    return None


def preflight_args(agent: Agent, native: Sequence[str], temporary: str) -> list[str]:
    model = [word for name in _MODEL_OPTIONS if (v := option(native, name)) for word in (name, v)]
    fresh, _ = split_resuming(agent, native)
    filled = {
        "ARGS": [arg for arg in fresh if arg not in agent.trust_flags],
        "MODEL": model,
        "TEMP": [temporary],
        "PROMPT": [QUESTION],
    }
    return [arg for word in agent.preflight.split() for arg in filled.get(word, [word])]


def known_mode(name: object) -> str | None:
    """Claude's files call the manual mode `default`."""
    text = "manual" if name == "default" else str(name)
    return next((mode for mode in MODES if mode.lower() == text.lower()), None)


def mode_of(kind: str, args: Sequence[str]) -> str | None:
    """The mode that a command line of this kind asks for, if it says."""
    if kind == "claude":
        skips = "--dangerously-skip-permissions" in args
        return BYPASS if skips else known_mode(option(args, "--permission-mode"))
    if kind == "codex":
        return _codex_mode(args)
    spelled = f" {' '.join(args).replace('=', ' ')} "
    found = [mode for flags, mode in AGENTS[kind].modes.values() if f" {flags} " in spelled]
    return max(found, key=MODES.index, default=None)


def _codex_mode(args: Sequence[str]) -> str | None:
    sandbox = option(args, "-s", "--sandbox") or codex_setting(args, "sandbox_mode")
    approval = option(args, "-a", "--ask-for-approval") or codex_setting(args, "approval_policy")
    unsandboxed = ("--yolo", "--dangerously-bypass-approvals-and-sandbox")
    if has(args, unsandboxed) or sandbox == "danger-full-access":
        return BYPASS
    if sandbox == "read-only":
        return "plan"
    if approval == "never":
        return "dontAsk"
    if sandbox or approval or has(args, ("--full-auto", "--approve-for-me")):
        return "auto"
    return None


def codex_setting(args: Sequence[str], key: str) -> str | None:
    """The value that `-c KEY=VALUE` gives."""
    settings = (setting.partition("=") for setting in values(args, "-c", "--config"))
    return {name.strip(): value.strip(" \"'") for name, _, value in settings}.get(key)


def nearest_master(ancestors: Iterable[Sequence[str]]) -> tuple[str, Sequence[str]] | None:
    """The kind and arguments of the first claude or codex among these command lines."""
    for words in ancestors:
        names = [re.split(r"[/\\]", word)[-1].split(".")[0] for word in words[:2]]
        if names[:1] in (["node"], ["bun"]):
            names = ["claude" if "claude-code" in "".join(words[1:2]) else names[-1]]
        if names[:1] in (["claude"], ["codex"]):
            return names[0], words[1:]
    return None


def transcript_mode(lines: Sequence[str]) -> str | None:
    """The last mode that a Claude transcript records."""
    for line in reversed(lines):
        if '"permissionMode"' in line:
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # The line that is being written, or the one where reading began.
            if isinstance(entry, dict) and (mode := known_mode(entry.get("permissionMode"))):
                return mode
    return None
