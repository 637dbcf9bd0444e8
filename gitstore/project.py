"""`nxs setup` without a host: the store, each agent host that is in use, and git's hooks."""

import os
from dataclasses import dataclass, field
from typing import Any

from gitstore import config
from gitstore.base.jsonform import json_form
from gitstore.git.repository import Repository
from gitstore.git.worktree import ignored, uncommitted
from gitstore.githooks.installer import HooksStatus, record_program
from gitstore.hosts import known
from gitstore.hosts.setup import api as hosts
from gitstore.hosts.setup.api import SetupReport
from gitstore.memory.document import FIRST_KEYS, NAME
from gitstore.memory.document.fallback_index import keep_first_keys
from gitstore.memory.review.branch import RECORDS
from gitstore.workspace.api import Workspace
from gitstore.workspace.formatters import IGNORE_FILES
from gitstore.workspace.init import InitReport


@dataclass(frozen=True)
class ProjectSetup:
    """`to_commit` has the files that differ from HEAD, and `ignored` those that git would skip."""

    ok: bool
    changed: bool
    hosts: list[SetupReport]
    hooks: HooksStatus
    has_store: bool = True
    init: InitReport | None = None
    to_commit: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {name: json_form(value) for name, value in vars(self).items()}


def set_up(ws: Workspace, of_init: dict[str, Any], of_hosts: dict[str, bool]) -> ProjectSetup:
    """A host that is set up already keeps the options that are not given now."""
    repo, before = ws.log.repo, ws.hooks.status()
    # A teammate's next branch would carry a document that joining had changed.
    report = ws.init(refresh=False, **of_init)
    done = [install(ws, name, **hosts.options_of(repo, name) | of_hosts) for name in in_use(repo)]
    hooks = ws.hooks.install(check=before.check, sync=True)
    own = (os.path.relpath(hook.path, repo.root).replace(os.sep, "/") for hook in hooks.hooks)
    tracked_hooks = [path for path in own if not path.startswith((".git/", "../"))]
    to_commit = [*uncommitted(repo, [*_files(done), *IGNORE_FILES, *tracked_hooks])]
    changed = report.store != "existing" or hooks != before or any(each.changed for each in done)
    skipped = ignored_among(repo, _files(done))
    return ProjectSetup(not hooks.shortfall, changed, done, hooks, True, report, to_commit, skipped)


def check(ws: Workspace, of_hosts: dict[str, bool]) -> ProjectSetup:
    repo, hooks = ws.log.repo, ws.hooks.status()
    found = [hosts.check(repo, name, **of_hosts) for name in in_use(repo)]
    has_store = config.exists(repo) and ws.log.tip() is not None
    ok = has_store and hooks.sync and not hooks.shortfall and all(each.ok for each in found)
    skipped = ignored_among(repo, _files(found))
    return ProjectSetup(ok, False, found, hooks, has_store, ignored=skipped)


def remove(ws: Workspace) -> ProjectSetup:
    """The store, its settings and the document stay."""
    removed = [hosts.remove(ws.log.repo, name) for name in known.HOSTS]
    changed = ws.hooks.status().installed or any(each.changed for each in removed)
    return ProjectSetup(
        True, changed, [each for each in removed if each.steps], ws.hooks.uninstall()
    )


def install(ws: Workspace, host: str, **options: bool) -> SetupReport:
    report = hosts.install(ws.log.repo, host, **options)
    record_program(ws.log.repo)
    if ws.log.tip() and not ws.memory.document.stays_put():
        keep_first_keys(ws.log)
    return report


def in_use(repo: Repository) -> list[str]:
    """The hosts of which the project or this user shows signs. No file of theirs is read."""
    home, running = os.path.expanduser("~"), known.surrounding()
    return [
        name
        for name, host in known.HOSTS.items()
        if name in running
        or any(os.path.lexists(os.path.join(repo.root, s)) for s in (*host.signs, host.hooks_file))
        or os.path.isdir(os.path.join(home, f".{name}"))
    ]


def ignored_among(repo: Repository, names: list[str]) -> list[str]:
    paths = {os.path.join(repo.root, name): name for name in names}
    return sorted(paths[path] for path in ignored(repo, filter(os.path.lexists, paths)))


def _files(reports: list[SetupReport]) -> list[str]:
    of_hosts = (step.path for report in reports for step in report.steps)
    return [*dict.fromkeys([config.PATH, NAME, RECORDS, FIRST_KEYS, *of_hosts])]
