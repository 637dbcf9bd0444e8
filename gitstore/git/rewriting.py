"""Building commits anew, parents first. No ref moves here."""

import hashlib
from collections.abc import Callable, Sequence

from gitstore.base.errors import REPAIR, NxsError

from .commits import Draft, read_draft
from .objects import MissingObject, Objects

__all__ = ["Draft", "Rewrite", "by", "read_draft"]


def add_draft(objects: Objects, draft: Draft) -> str:
    """Unsigned, so that every clone makes the same commit of it."""
    lines = [f"tree {draft.tree}", *(f"parent {parent}" for parent in draft.parents)]
    lines += [f"author {draft.author}", f"committer {draft.committer}", "", draft.message]
    return objects.add("commit", "\n".join(lines).encode(errors="surrogateescape"))


def add_signed(objects: Objects, draft: Draft) -> str:
    """By git, with the user's key. This may wait for a passphrase."""
    env: dict[str, str] = {}
    for role, line in (("AUTHOR", draft.author), ("COMMITTER", draft.committer)):
        person, _, date = line.rpartition("> ")
        name, _, email = person.partition(" <")
        env |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": email}
        env[f"GIT_{role}_DATE"] = f"@{date}"
    objects.flush()
    done = objects.repo.git(
        *("-c", "i18n.commitEncoding=UTF-8", "-c", "core.fsync=loose-object", "commit-tree", "-S"),
        *(word for parent in draft.parents for word in ("-p", parent)),
        draft.tree,
        stdin=draft.message.encode(errors="surrogateescape"),
        env=env,
        check=False,
    )
    if done.code:
        raise NxsError(
            "sync",
            f"commit.gpgSign is set, and git cannot sign ({done.reason}). "
            "Your changes are kept in this clone",
            remedy="unlock or set up your key, then run `nxs sync` again",
        )
    return done.text


def by(person: str, line: str) -> str:
    """An author's or committer's line with another `Name <email>`, and the same date."""
    return f"{person} {line.rpartition('> ')[2]}"


class Rewrite:
    """Passes commits through `change`. One that comes out the same, parents and all, stays.

    With `sign`, only a signed one does, and the others are signed.
    Commits that differ only in who made or signed them are twins.
    """

    def __init__(
        self,
        objects: Objects,
        change: Callable[[str, Draft], Draft] = lambda oid, draft: draft,
        *,
        sign: bool = False,
    ) -> None:
        self._objects = objects
        self._change = change
        self._sign = sign
        self._twins: dict[bytes, str] = {}
        self.moved: dict[str, str] = {}
        """The commits that have been replaced, each with its replacement."""

    def run(self, tip: str, known: Sequence[str] = (), *, onto_twins: bool = False) -> str:
        """What becomes of `tip`. The commits that `known` reach are passed over.

        With `onto_twins`, a commit gives way to a twin that an earlier run has met or made.
        """
        repo = self._objects.repo
        listing = ("rev-list", "--topo-order", "--reverse", "--parents", tip, "--not", *known)
        listed = repo.offline(*listing, "--", check=False)
        if listed.code:
            cause = f"the log's history is damaged ({listed.reason})"
            raise NxsError("corrupt", cause, remedy=REPAIR)
        for oid, *parents in map(str.split, listed.text.splitlines()):
            if (new := self._rebuilt(oid, parents, onto_twins)) != oid:
                self.moved[oid] = new
            self._objects.flush_if_large()
        return self.moved.get(tip, tip)

    def _rebuilt(self, oid: str, parents: list[str], onto_twins: bool) -> str:
        held = read_draft(self._objects, oid)
        if not (held.author and held.committer):
            raise MissingObject(oid)
        is_cut = bool(held.parents) and not parents  # A shallow fetch has left them out.
        old = held._replace(parents=tuple(parents))
        moved = tuple(dict.fromkeys(self.moved.get(parent, parent) for parent in parents))
        draft = self._change(oid, old._replace(parents=moved))
        likeness, of_content = (
            hashlib.sha256(ascii((draft.tree, draft.message, *more)).encode()).digest()[:16]
            for more in ([moved], [])
        )
        twin = self._twins.get(of_content if is_cut else likeness) if onto_twins else None
        stays = draft == old and (draft.signed or not self._sign)
        add = add_signed if self._sign else add_draft
        new = twin or (oid if stays else add(self._objects, draft))
        self._twins.setdefault(likeness, new)
        self._twins.setdefault(of_content, new)
        return new
