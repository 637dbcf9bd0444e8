"""Who writes, when, and from which replica."""

import json
import os

from gitstore.base import libraries
from gitstore.base.files import read_bytes, remove, write_atomic
from gitstore.git.commits import Identity, signature
from gitstore.git.repository import Repository

from .folders import disposable


def find_writer(repo: Repository, actor: str | None) -> Identity:
    """Commits take git's identity. Where git would guess or refuse, they take the op's author."""
    keys = r"^(user|author|committer)\.(name|email)$"
    listed = repo.git("config", "-z", "--get-regexp", keys, check=False)
    config = dict(pair.partition("\n")[::2] for pair in listed.text.split("\0"))
    env = os.environ
    name = _first(actor, env.get("NXM_ACTOR"), env.get("NXS_ACTOR"), config.get("user.name"))
    name = name or _first(_login_name())

    def gits(role: str, part: str) -> str:
        variable = f"GIT_{role}_{part}".upper()
        return _first(env.get(variable), config.get(f"{role}.{part}"), config.get(f"user.{part}"))

    def signed(role: str) -> str:
        email = _first(gits(role, "email"), env.get("EMAIL"), "nxs@localhost")
        return signature(gits(role, "name") or name, email)

    return Identity(name, signed("author"), signed("committer"))


def _first(*texts: str | None) -> str:
    found = next((text for text in texts if text and text.strip()), "")
    return found.strip().encode(errors="replace").decode()


def _login_name() -> str:
    try:
        return libraries.getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no passwd entry.
        return "unknown"


def replica_id(repo: Repository) -> str:
    """This clone's id. Two clones under one id could hide a rival write, so a copy gets its own."""
    path = disposable(repo, "replica")
    place = json.dumps(
        [libraries.platform.node(), repo.common_dir, os.stat(repo.common_dir).st_ino]
    )
    replica, _, recorded = (read_bytes(path) or b"").decode(errors="replace").partition(" ")
    if recorded != place:
        replica = os.urandom(6).hex()
        write_atomic(path, f"{replica} {place}".encode(), shared=True)
    return replica


def known_replica(repo: Repository) -> str:
    """The id under which this clone wrote last. Unlike `replica_id`, this writes nothing."""
    held = read_bytes(disposable(repo, "replica")) or b""
    return held.decode(errors="replace").partition(" ")[0]


def retire_replica(repo: Repository) -> None:
    """For a log that has lost some of its own writes: later ones must not claim to follow them."""
    remove(disposable(repo, "replica"))
