"""What the cache remembers beside the entities. Each memo holds as long as the log only grows."""

from __future__ import annotations

import threading

from .database import Cache, Db


class Memos:
    def __init__(self, cache: Cache, threads: threading.RLock) -> None:
        self._cache = cache
        self._threads = threads

    def last_tip(self) -> str | None:
        """Where the log stood at the last read, which tells a lost ref from no store."""
        return self._get("tip")

    def is_joined(self, commit: str) -> bool:
        """Whether a commit of a remote's log or notes is known to add nothing to ours."""
        return self._get(f"folded {commit}") is not None

    def mark_joined(self, commit: str) -> None:
        self._mark(f"folded {commit}")

    def twin(self, commit: str) -> str | None:
        """What stands in our log for a joined commit of an older generation."""
        return self._get(f"twin {commit}")

    def mark_twin(self, commit: str, twin: str) -> None:
        self._mark(f"twin {commit}", twin)

    def refusal(self, commit: str) -> str | None:
        """Why a fetched commit was turned away, so that not every read has to find that out."""
        return None if self.is_joined(commit) else self._get(f"refused {commit}")

    def mark_refused(self, commit: str, why: str) -> None:
        self._mark(f"refused {commit}", why)

    def started_alone(self) -> bool:
        """Whether the log was started without a word with the remote, which may have the team's."""
        return self._get("unjoined") is not None

    def mark_started_alone(self) -> None:
        self._mark("unjoined")

    def is_generated(self, digest: str) -> bool:
        """Whether a file with this digest was derived from the log, and so holds nothing more."""
        return self._get(f"generated {digest}") is not None

    def mark_generated(self, digest: str) -> None:
        self._mark(f"generated {digest}")

    def verdict(self, on: str) -> str | None:
        """What was last found of the derived files, if they and the log were as `on` says."""
        basis, _, found = (self._get("verdict") or "").rpartition("\n")
        return found if basis == on else None

    def set_verdict(self, on: str, found: str) -> None:
        self._mark("verdict", f"{on}\n{found}")

    def cursor(self, name: str) -> int:
        """The entities' serial up to which someone has looked through them."""
        return int(self._get(f"cursor {name}") or 0)

    def set_cursor(self, name: str, serial: int) -> None:
        self._mark(f"cursor {name}", str(serial))

    def unsynced(self, theirs: list[str]) -> tuple[str | None, int]:
        """The tip at which the ops beyond these commits were last counted, and their number."""
        known, _, counted = (self._get("unsynced") or "").partition("\n")
        tip, _, count = counted.partition(" ")
        return (tip, int(count)) if count.isdecimal() and known == " ".join(theirs) else (None, 0)

    def set_unsynced(self, theirs: list[str], tip: str, count: int) -> None:
        self._mark("unsynced", f"{' '.join(theirs)}\n{tip} {count}")

    def _get(self, name: str) -> str | None:
        with self._threads:
            return self._cache.use(lambda db: _get(db, name))

    def _mark(self, name: str, value: str = "yes") -> None:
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


def derived_from(db: Db) -> list[str]:
    """For a derived cache: its basis, the log's tip and the count of own commits; or nothing."""
    found = _get(db, "derived")
    return found.split("\n") if found else []


def set_derived_from(db: Db, sources: list[str]) -> None:
    _set(db, "derived", "\n".join(sources))


def drop_all(db: Db) -> None:
    db.execute("DELETE FROM memos")


def _get(db: Db, name: str) -> str | None:
    row = db.execute("SELECT value FROM memos WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def _set(db: Db, name: str, value: str) -> None:
    db.execute("REPLACE INTO memos VALUES (?, ?)", (name, value))
