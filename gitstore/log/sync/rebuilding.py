"""Rebuilding unpushed commits for a host that checks their identity or their signature."""

from collections.abc import Mapping

from gitstore.git.commits import is_ancestor
from gitstore.git.rewriting import Draft, Rewrite, by
from gitstore.log import own
from gitstore.log.commit import generation_at
from gitstore.log.refs import BRANCH, LOG, NOTES, all_fetched
from gitstore.log.store import Store


def rebuild_unpushed(
    log: Store, tip: str, label: str, theirs: Mapping[str, str], *, anew: bool, sign: bool
) -> str | None:
    """Rebuild what no remote has. `theirs` are the refs of the remote `label`.

    `anew` gives every commit the current identity, and `sign` a signature. No lock is held
    while git signs, so no write waits for a key. Returns the commit to push, or None where the
    log was replaced meanwhile.
    """
    if anew:
        log.writer = log.present_writer()
    repo, writer = log.repo, log.writer

    def changed(oid: str, draft: Draft) -> Draft:
        if not anew and draft.signed:
            return draft
        return draft._replace(
            author=by(writer.author, draft.author) if anew else draft.author,
            committer=by(writer.committer, draft.committer),
            signed=False,
        )

    objects, pushed = log.trees().objects, _pushed(log, label, theirs, tip)
    rewrite = Rewrite(objects, changed, sign=sign)
    if (ready := rewrite.run(tip, pushed)) != tip:
        objects.flush()
        with log.locked():
            now = log.tip()
            if now is None or not is_ancestor(repo, tip, now):
                return None
            later = Rewrite(objects)
            later.moved = rewrite.moved
            new = later.run(now, [tip])
            objects.flush()
            own.follow(repo, later.moved)
            objects.publish(LOG, now, new, "redo" if anew else "sign")
            log.refresh()
    if anew:
        with log.locked():
            notes = repo.ref(NOTES)
            known = [each.oid for each in all_fetched(repo) if each.ref == NOTES]
            if notes and (new := Rewrite(objects, changed).run(notes, known)) != notes:
                objects.publish(NOTES, notes, new, "redo")
    return ready


def _pushed(log: Store, label: str, theirs: Mapping[str, str], tip: str) -> list[str]:
    """Another remote's tracking ref of an older generation names commits that it does not have."""
    trees = log.trees()
    others = (
        each.oid for each in all_fetched(log.repo) if each.label != label and each.ref != NOTES
    )
    ours = generation_at(trees, tip)
    return [
        *(theirs[ref] for ref in (LOG, BRANCH) if ref in theirs),
        *(
            oid
            for oid in others
            if is_ancestor(log.repo, oid, tip) and generation_at(trees, oid) == ours
        ),
    ]
