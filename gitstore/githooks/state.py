"""Which hooks a clone has asked for. `nxs status` asks too, so this starts git at most twice."""

import os

from gitstore.git.repository import Repository

from .sites import Site, lefthooks_due, sites_of

_JUJUTSU = (
    "jj runs no hook or merge driver, and `jj git fetch` and `jj git push` leave the log out; "
    "when you work with jj, run `nxs sync` and `nxm doc --write` yourself"
)


def runner(repo: Repository) -> str:
    """The script that all hooks call. It is there while they are installed."""
    return os.path.join(repo.common_dir, "nxs-hooks", "run")


def guard(repo: Repository) -> str:
    """The same script where they are not. Under this name it only checks pushes."""
    return os.path.join(repo.common_dir, "nxs-hooks", "guard")


def wanted(repo: Repository) -> dict[str, Site]:
    is_installed = os.path.isfile(runner(repo))
    if not is_installed and not os.path.isfile(guard(repo)):
        return {}
    sites = sites_of(repo)
    return sites if is_installed else {"pre-push": sites["pre-push"]}


def caveats(repo: Repository) -> list[str]:
    """What goes past git in this clone."""
    if not os.path.isfile(runner(repo)):
        return []
    beside_jj = [_JUJUTSU] if os.path.isdir(os.path.join(repo.root, ".jj")) else []
    return beside_jj + lefthooks_due(repo)
