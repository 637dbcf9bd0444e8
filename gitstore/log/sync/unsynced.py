"""How many ops a remote lacks. Every status asks, so the usual answer imports and reads little."""

from gitstore.log.refs import NOTES, all_fetched
from gitstore.log.store import Store


def unsynced_ops(log: Store, remote: str | None) -> int:
    """Ops that the remote did not have, at any of its URLs, when we last spoke."""
    tip, theirs = log.tip(), _known(log, remote) if remote else []
    if tip is None or tip in theirs:
        return 0
    # The last count is kept with the remote's commits and the tip that it was for.
    against, _, counted = (log.facts.get("unsynced") or "").partition("\n")
    was, _, number = counted.partition(" ") if against == " ".join(theirs) else ("", "", "")
    count = int(number or 0)
    if was != tip:
        from gitstore.git.commits import is_ancestor

        from .counting import count_ops

        if not was or not is_ancestor(log.repo, was, tip):
            was, count = "", 0
        count += count_ops(log, [tip], [*theirs, was] if was else theirs)
        log.facts.set("unsynced", f"{' '.join(theirs)}\n{tip} {count}")
    return count


def _known(log: Store, remote: str) -> list[str]:
    logs = [fetched for fetched in all_fetched(log.repo) if fetched.ref != NOTES]
    labels = {remote}
    if any(fetched.label != remote for fetched in logs):
        from .remote import Remote

        labels |= {place.label for place in Remote(log.repo, remote).destinations()}
    return [fetched.oid for fetched in logs if fetched.label in labels]
