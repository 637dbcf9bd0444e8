"""What the cache remembers beside the entities. Each fact holds as long as the log only grows."""

import _thread

from .database import Cache, Db


class Facts:
    def __init__(self, cache: Cache, threads: "_thread.RLock") -> None:
        self._cache = cache
        self._threads = threads

    def last_tip(self) -> str | None:
        """Where the log stood at the last read, which tells a lost ref from no store."""
        return self.get("tip")

    def is_joined(self, commit: str) -> bool:
        """Whether a commit of a remote's log or notes is known to add nothing to ours."""
        return self.get(f"folded {commit}") is not None

    def mark_joined(self, commit: str) -> None:
        self.set(f"folded {commit}")

    def twin(self, commit: str) -> str | None:
        """What stands in our log for a joined commit of an older generation."""
        return self.get(f"twin {commit}")

    def mark_twin(self, commit: str, twin: str) -> None:
        self.set(f"twin {commit}", twin)

    def refusal(self, commit: str) -> str | None:
        """Why a fetched commit was turned away, so that not every read has to find that out."""
        return None if self.is_joined(commit) else self.get(f"refused {commit}")

    def mark_refused(self, commit: str, why: str) -> None:
        self.set(f"refused {commit}", why)

    def started_alone(self) -> bool:
        """Whether the log was started without a word with the remote, which may have the team's."""
        return self.get("unjoined") is not None

    def mark_started_alone(self) -> None:
        self.set("unjoined")

    def get(self, name: str) -> str | None:
        with self._threads:
            return self._cache.use(lambda db: _get(db, name))

    def set(self, name: str, value: str = "yes") -> None:
        with self._threads:
            self._cache.use(lambda db: _set(db, name, value))


def mirrored_tip(db: Db) -> str | None:
    """The commit whose entities the cache holds."""
    return _get(db, "tip")


def set_mirrored_tip(db: Db, tip: str) -> None:
    _set(db, "tip", tip)


def indexed_tip(db: Db) -> str | None:
    """The commit up to which the cache holds every op."""
    return _get(db, "op index")


def set_indexed_tip(db: Db, tip: str) -> None:
    _set(db, "op index", tip)


class Sources:
    """What a derived cache was made from. `own` counts the clone's own commits."""

    def __init__(self, basis: str, tip: str, own: int) -> None:
        self.basis = basis
        self.tip = tip
        self.own = own


def derived_from(db: Db) -> Sources | None:
    basis, tip, own = (_get(db, "derived") or "\n\n").split("\n")
    return Sources(basis, tip, int(own)) if own else None


def set_derived_from(db: Db, sources: Sources) -> None:
    _set(db, "derived", f"{sources.basis}\n{sources.tip}\n{sources.own}")


def drop_all(db: Db) -> None:
    db.execute("DELETE FROM facts")


def _get(db: Db, name: str) -> str | None:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def _set(db: Db, name: str, value: str) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))
