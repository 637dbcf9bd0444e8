"""Whether a fetched log or its notes may be joined: this project's, and within the limits."""

from collections.abc import Callable, Iterator, Mapping

from gitstore.base.errors import NxsError
from gitstore.git.commits import Project, fetched_beside, read_commit, share_history
from gitstore.git.remotes import default_remote
from gitstore.git.repository import Repository
from gitstore.git.trees import Trees
from gitstore.log.commit import NotALog, code_of, read_commit_state
from gitstore.log.refs import BRANCH, LOG, NOTES, Fetched

from .limits import Excess, check_limits

# A log's ops name the code commits that they were written on. So many commits are looked at.
_SAMPLES = (10, 300)
# A read that gives a clone its log must not take longer for a longer history.
_FIRST_READ = 1000


class Refused(NxsError):
    """What a remote holds is turned away, and nothing of ours has moved."""


class Unrelated(Refused):
    def __init__(self, name: str, *, asked: bool = True, shallow: bool = False) -> None:
        """Unless the remote was `asked`, its branches may yet show that it is ours."""
        first = "check the URL" if asked else f"`nxs sync {name}` looks closer"
        if shallow:
            first += ", or let this shallow clone see more with `git fetch --unshallow`"
        super().__init__(
            "sync",
            f"{name} seems to belong to another project: it shares neither a log commit nor code "
            "history with this one, so nothing was taken from it or sent to it",
            remedy=f"{first}; to mix the two for good, run `nxs sync {name} --allow-unrelated`",
        )


Vouch = Callable[[], bool]
"""Asks the remote itself whether it is this project's, where its log does not show that."""


def admit(trees: Trees, fetched: Fetched, name: str, vouch: Vouch | None) -> None:
    """Raises Refused. `name` is the remote's, for messages. Without `vouch` no network is used."""
    repo = trees.objects.repo
    is_log = fetched.ref != NOTES
    ours = repo.ref(LOG if is_log else NOTES)
    if ours == fetched.oid:
        return
    if lacks_objects(repo, fetched.oid):
        cause = "this partial clone fetched it without its blobs"
        raise NxsError("sync", cause, remedy="run `nxs sync`")
    try:
        newest = None if ours or vouch else _FIRST_READ
        check_limits(trees, ours, fetched.oid, is_log=is_log, newest=newest)
        if is_log:
            read_commit_state(trees, fetched.oid)
    except Excess as excess:
        raise Refused(
            "sync",
            f"{name}'s {fetched.ref} {excess.cause}. It was not joined",
            remedy=mend(name, fetched.ref),
        ) from None
    except NotALog:
        raise Refused(
            "sync",
            f"{name}'s {fetched.ref} is no nxs log",
            remedy=f"move that ref aside, or delete it with `git push {name} :{fetched.ref}`",
        ) from None
    if not is_log or (ours and share_history(repo, ours, fetched.oid)):
        return
    if not _is_this_projects(trees, ours, fetched, vouch):
        raise Unrelated(name, asked=vouch is not None, shallow=bool(repo.cut_commits()))


def lacks_objects(repo: Repository, tip: str) -> bool:
    """A plain fetch into a partial clone applies the clone's filter to our refs too."""
    if not repo.is_partial():
        return False
    known = [oid for ref in (LOG, NOTES) if (oid := repo.ref(ref))]
    listed = repo.offline(
        *("rev-list", "--objects", "--quiet", "--missing=print", tip, "--not", *known, "--"),
        check=False,
    )
    return bool(listed.code or listed.out)


def mend(name: str, ref: str) -> str:
    """The remedy for a remote's ref that is beyond the limits."""
    return (
        "find out who pushed it, and from a sound clone put it right with "
        f"`git push --force {name} {NOTES if ref == NOTES else LOG}:{ref}`"
    )


def code_tips(refs: Mapping[str, str]) -> dict[str, str]:
    return {r: oid for r, oid in refs.items() if r.startswith("refs/heads/") and r != BRANCH}


def _is_this_projects(
    trees: Trees, ours: str | None, fetched: Fetched, vouch: Vouch | None
) -> bool:
    repo, theirs = trees.objects.repo, fetched.oid
    project = Project(repo, BRANCH)
    if ours is None and not project.tips:
        return True  # There is nothing here to mix with it.
    if ours is None and repo.cut_commits() and fetched.label == default_remote(repo):
        return True  # Too little history to judge by, but the clone calls that remote its own.
    if project.is_kin(code_tips(fetched_beside(repo, theirs)).values()):
        return True
    if any(project.is_kin(_written_on(trees, theirs, count)) for count in _SAMPLES):
        return True
    return vouch is not None and vouch()


def names_code(trees: Trees, tip: str) -> bool:
    """Whether a log shows that its project has commits."""
    return any(_written_on(trees, tip, _SAMPLES[-1]))


def _written_on(trees: Trees, tip: str, count: int) -> Iterator[str]:
    listed = trees.objects.repo.offline("rev-list", f"--max-count={count}", tip, "--")
    for oid in listed.text.split():
        if code := code_of(trees, read_commit(trees.objects, oid)):
            yield code
