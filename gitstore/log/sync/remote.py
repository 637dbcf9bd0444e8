"""One git remote: fetching our refs from it and pushing them, through the git executable."""

import copy
import os
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

from gitstore.base.errors import NxsError
from gitstore.git.commits import Project, is_cut
from gitstore.git.objects import clear_stale_lock
from gitstore.git.remotes import Urls, default_remote, remote_names, urls_by_remote
from gitstore.git.repository import Repository
from gitstore.git.run import Finished, blame_old_git
from gitstore.git.transfer import Meanwhile, Progress, Stalled, transfer
from gitstore.log.refs import BRANCH, LOG, NOTES, TRACKING, Fetched, tracking_ref, url_label

from .admission import mend

TIMEOUT = 30.0

# What git and servers say when another writer got to a ref first.
_RACE = re.compile(
    "fetch first|non-fast-forward|failed to update ref|cannot lock ref|failed to lock"
    "|incorrect old value|reference already exists|unable to update local ref|stale info"
)
# A fetch that touches nothing of the user's.
_FETCH = (
    *("-c", "advice.fetchShowForcedUpdates=false", "fetch", "--progress", "--no-tags"),
    *("--refmap=", "--no-write-fetch-head", "--no-recurse-submodules", "--no-show-forced-updates"),
)
_REFETCH_SINCE = (2, 36)
_CHECK = "check the remote and the network"


class RefOutcome(NamedTuple):
    kind: Literal["done", "raced", "refused"]
    reason: str = ""


def refspecs(name: str) -> list[str]:
    """Globs, since git fails a fetch whose exact refspec names a ref that the remote lacks."""
    return [f"+{ref}*:{tracking_ref(name, ref)}*" for ref in (LOG, BRANCH, NOTES)]


class Remote:
    """`timeout` is the seconds for which a transfer may stand still; 0 is for ever."""

    def __init__(
        self,
        repo: Repository,
        name: str | None,
        timeout: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        target = name or default_remote(repo)
        if not target:
            raise _no_default(remote_names(repo))
        if timeout is not None and not timeout >= 0:
            raise NxsError(
                "validation", f"the timeout is {timeout:g}", remedy="give seconds, or 0 for none"
            )
        self.repo = repo
        self.target = target
        self.of = target
        """The remote that the user named, also where this stands for one of its URLs."""
        self.timeout = TIMEOUT if timeout is None else timeout
        urls = urls_by_remote(repo).get(target)
        self.named = name is None or urls is not None
        self._urls = urls or Urls(target, [target])
        self.name = target if self.named else _without_password(target)
        self.label = target if self.named else url_label(target)
        self._progress = progress
        self._settings: list[str] = []

    def destinations(self) -> list[Self]:
        """Where a push goes. Each push URL is a repository with refs, and races, of its own."""
        if self._urls.push == [self._urls.fetch]:
            return [self]
        return [self._at(url) for url in self._urls.push]

    @property
    def url(self) -> str:
        return _without_password(self._urls.fetch)

    def is_chosen(self) -> bool:
        """Whether the user has synced with it by name, so that a push may send it the log."""
        return self.named and self.repo.is_on(f"remote.{self.target}.nxsSend")

    def choose(self) -> None:
        """Kept with the remote, so that it follows a rename. A `false` by hand stays."""
        key = f"remote.{self.target}.nxsSend"
        if self.named and not self.repo.settings(key):
            self.repo.git("config", "--local", key, "true")

    def known(self) -> dict[str, str]:
        """Where the remote's refs stood at the last fetch or push."""
        tracked = self.repo.refs(f"{TRACKING}{self.label}/")
        names = {ref: tracking_ref(self.label, ref) for ref in (LOG, BRANCH, NOTES)}
        return {ref: tracked[ours] for ref, ours in names.items() if ours in tracked}

    def fetched(self) -> list[Fetched]:
        return [Fetched(self.label, ref, oid) for ref, oid in self.known().items()]

    def advertised(self) -> dict[str, str]:
        """Where the remote's branches and our refs on it stand now. Fetches nothing."""
        done = self.run("look at", "ls-remote", "--", self.target, "refs/heads/*", LOG, NOTES)
        if done.code:
            raise self.failure("look at", done.reason, _CHECK)
        return {ref: oid for oid, ref in re.findall(r"(?m)^(\w+)\t(\S+)$", done.text)}

    def has_code_of(self, project: Project, branches: Mapping[str, str]) -> bool:
        """Whether the remote's `branches` share history with the project. Moves no ref."""
        if project.is_kin(branches.values()):
            return True
        # They may all be ahead of this clone.
        tips = (f"--negotiation-tip={tip}" for tip in project.tips)
        done = self.run("look at", *_FETCH, "--negotiate-only", *tips, "--", self.target)
        if done.code == 0 and not done.out.strip():
            return False  # Which spares the download of a stranger's code. It needs git 2.32.
        # A server also admits to commits that no branch reaches, so only the branches can say yes.
        usual = [ref for ref in branches if ref.endswith(("/main", "/master", "/trunk"))]
        done = self.run("look at", *_FETCH, "--", self.target, *(usual or list(branches))[:3])
        if done.code:
            raise self.failure("look at", done.reason, _CHECK)
        return project.is_kin(branches.values())

    def fetch(self, *, refetch: bool = False, meanwhile: Meanwhile | None = None) -> RefOutcome:
        for ref in (LOG, BRANCH, NOTES):
            lock = f"{tracking_ref(self.label, ref)}.lock"
            clear_stale_lock(os.path.join(self.repo.common_dir, lock))
        flags = ["--prune", "--no-prune-tags"]
        if self.repo.is_partial():
            flags.append("--no-filter")
        if refetch:
            flags.append("--refetch")
        if is_cut(self.repo, *self.known().values(), *map(self.repo.ref, (LOG, NOTES))):
            # One short of what git reads as --unshallow, which would deepen the user's branches.
            flags.append(f"--depth={2**31 - 2}")
        done = self.run(
            "fetch from",
            *("-c", "core.fsync=loose-object", "-c", "core.fsyncMethod=batch"),
            *(*_FETCH, *flags, "--", self.target, *refspecs(self.label)),
            meanwhile=meanwhile,
        )
        if done.code == 0:
            return RefOutcome("done")
        if refetch:
            blame_old_git(done, _REFETCH_SINCE)
        if _RACE.search(done.err):
            return RefOutcome("raced", done.reason)
        if "maximum allowed tree depth" in done.err:  # A newer git stops before our limits do.
            ref = BRANCH if BRANCH in self.known() else LOG
            raise self.failure(
                "fetch from", "its folders are nested too deep", mend(self.name, ref)
            )
        raise self.failure("fetch from", done.reason, _CHECK)

    def push(self, tips: Mapping[str, str], replacing: Mapping[str, str]) -> dict[str, RefOutcome]:
        """To one of `destinations`. Each ref has its own outcome.

        Only the refs in `replacing` are forced, and only while they stand where it says.
        """
        done = self.run(
            "push to",
            *("-c", f"remote.{self.label}.mirror=false", "push", "--porcelain", "--progress"),
            *(f"--force-with-lease={ref}:{oid}" for ref, oid in replacing.items()),
            *("--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--", self.target),
            *(f"{oid}:{ref}" for ref, oid in tips.items()),
        )
        outcomes = dict.fromkeys(tips, RefOutcome("refused", done.reason))
        for flag, ref, summary in re.findall(r"(?m)^(.)\t[^:\t]*:(\S+)\t(.*)$", done.text):
            if flag != "!":
                outcomes[ref] = RefOutcome("done")
            else:
                forbidden = ref in replacing and "non-fast-forward" in summary
                raced = _RACE.search(summary) and not forbidden
                outcomes[ref] = RefOutcome(
                    "raced" if raced else "refused", f"{summary} {done.reason}"
                )
        return outcomes

    def failure(
        self, action: str, reason: str, remedy: str, then: str = "run `nxs sync` again"
    ) -> NxsError:
        return NxsError(
            "sync",
            f"cannot {action} {self.name}: {reason.rstrip('.')}. "
            f"Your changes are kept in this clone",
            remedy=f"{remedy}, then {then}",
        )

    def _at(self, url: str) -> Self:
        """This remote with one URL. Git cannot take URLs away, so it is defined anew."""
        one = copy.copy(self)
        one.target, one._urls = url_label(url), Urls(url, [url])
        if url != self._urls.fetch:
            one.name, one.label = _without_password(url), one.target
        values = {"url": url, "pushurl": url}
        for key in ("uploadpack", "receivepack", "proxy", "proxyAuthMethod"):
            if (value := self.repo.setting(f"remote.{self.target}.{key}")) is not None:
                values[key] = value
        one._settings = [f"remote.{one.target}.{key}={value}" for key, value in values.items()]
        return one

    def run(self, action: str, *args: str, meanwhile: Meanwhile | None = None) -> Finished:
        """A git command that talks to this remote. `action` is such as "push to"."""
        show = self._progress or (lambda line: None)
        settings = (word for setting in self._settings for word in ("-c", setting))
        show(f"{action} {self.name}: ")
        try:
            return transfer(
                self.repo,
                *settings,
                *args,
                timeout=self.timeout,
                progress=lambda line: show(f"{action} {self.name}: {line}"),
                meanwhile=meanwhile,
            )
        except Stalled:
            reason = f"no answer for {self.timeout:g} s"
            raise self.failure(action, reason, f"{_CHECK}, or give a longer --timeout") from None
        finally:
            show("")


def _without_password(url: str) -> str:
    """A URL may hold a password, so neither a ref nor a message repeats it whole."""
    return re.sub(r"//[^/]*@", "//", url)


def _no_default(names: list[str]) -> NxsError:
    if names:
        cause = f"there are several remotes ({', '.join(names)})"
        return NxsError("sync", cause, remedy=f"name one: `nxs sync {names[0]}`")
    return NxsError(
        "sync", "this repository has no remote", remedy="add one with `git remote add origin URL`"
    )
