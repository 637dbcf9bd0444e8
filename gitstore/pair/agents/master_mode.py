"""Finds out which permission mode the master runs in."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gitstore.base import processtable
from gitstore.base.errors import NxsError, Warn
from gitstore.base.textfile import read_text
from gitstore.pair import sandbox
from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import permissions
from gitstore.pair.rules.agents import BYPASS, MODES, option

OVERRIDE = "NXS_PAIR_MASTER_MODE"
_TRANSCRIPT_TAIL = 4 << 20


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def master_mode(root: Path, warn: Warn) -> tuple[str, str]:
    """The mode, and where it was found."""
    if given := os.environ.get(OVERRIDE):
        if mode := permissions.known_mode(given):
            return mode, OVERRIDE
        raise Refusal(
            Exit.USAGE, f"{OVERRIDE} is '{given}'", remedy=f"set it to one of {', '.join(MODES)}"
        )
    return detect(processtable.ancestors(), root, warn)


def detect(ancestors: Iterable[Sequence[str]], root: Path, warn: Warn) -> tuple[str, str]:
    kind, args = permissions.nearest_master(ancestors) or ("", ())
    if kind and (mode := permissions.mode_of(kind, args)):
        return mode, f"the {kind} command line"
    # Codex's sandbox hides the processes above it, and Claude's settings say nothing of Codex.
    if kind == "claude" or (not kind and not sandbox.under_codex()):
        # Only the master's own transcript counts: the newest one may be the sidekick's.
        session = os.environ.get("CLAUDE_CODE_SESSION_ID") or option(
            args, "--session-id", "--resume", "-r"
        )
        if mode := _transcript_mode(session or ""):
            return mode, "Claude's transcript"
        shared = root / ".claude/settings.json"
        for path in (root / ".claude/settings.local.json", shared, claude_home() / "settings.json"):
            mode = _settings_mode(path, warn)
            # The shared file arrives with a clone, and so may not switch permissions off.
            if mode and (path, mode) != (shared, BYPASS):
                return mode, str(path)
    return "auto", "the default"


def _transcript_mode(session: str) -> str | None:
    if not re.fullmatch(r"[\w-]+", session):
        return None
    for path in claude_home().glob(f"projects/*/{session}.jsonl"):
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _TRANSCRIPT_TAIL))
            return permissions.transcript_mode(file.read().decode(errors="replace").split("\n"))
    return None


def _settings_mode(path: Path, warn: Warn) -> str | None:
    if not path.is_file():
        return None
    try:
        settings = json.loads(read_text(path))
        return permissions.known_mode(settings.get("permissions", {}).get("defaultMode"))
    except (ValueError, AttributeError, NxsError) as error:
        warn(f"{path} cannot be read as settings ({error}); its mode is ignored")
        return None
