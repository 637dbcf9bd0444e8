"""Installs the role guides as a skill, where the agents look for one."""

import os
from pathlib import Path

from gitstore.base import files
from gitstore.pair.outcome import Exit, Outcome, Refusal
from gitstore.pair.record import texts

from .master_mode import claude_home

_MARK = "<!-- Written by `nxs pair install-skill`, which replaces this file. -->\n"


def folders(project: Path | None = None) -> list[Path]:
    """Claude has a folder of its own; the other agents share one."""
    homes = [Path.home() / ".agents", claude_home()]
    if project is not None:
        homes = [project / ".agents", project / ".claude"]
    return [home / "skills" / "pstack-pair" for home in homes]


def install(project: Path | None = None, *, force: bool = False) -> Outcome:
    pages = {"SKILL.md": texts.guide("skill")}
    pages |= {f"references/{role}.md": texts.guide(role) for role in texts.ROLES}
    wanted = {folder / name: text for folder in folders(project) for name, text in pages.items()}
    for path in wanted:
        ours = _MARK.strip().encode() in (files.read_bytes(path) or b"")
        if os.path.lexists(path) and not ours and not force:
            raise Refusal(
                Exit.STATE, f"{path} was not written by nxs", remedy="move it away, or pass --force"
            )
    for path, text in wanted.items():
        files.write_atomic(path, f"{text}\n{_MARK}".encode())
    return Outcome({"installed": [str(folder) for folder in folders(project)]})
