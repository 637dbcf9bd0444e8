"""The user's other pairs: those in the default place, and those that `init --store` made."""

import hashlib
import os
from pathlib import Path

from gitstore.base import files
from gitstore.base.errors import NxsError, Warn

from .store import PairStore, location, state_home


def register(store: PairStore) -> None:
    if store.path == location(store.state.slug):
        return
    try:
        files.write_atomic(state_home() / "stores" / short_id(store), os.fsencode(store.path))
    except OSError as error:
        store.warn(f"`nxs pair list` will not show this pair: {error.filename}: {error.strerror}")


def short_id(store: PairStore) -> str:
    """Tells stores with the same slug apart."""
    return f"{store.state.slug}-{hashlib.sha256(os.fsencode(store.path)).hexdigest()[:8]}"


def stores(warn: Warn) -> list[PairStore]:
    """One that cannot be read is left out, with a warning."""
    places = list(state_home().glob("pair/*"))
    for pointer in state_home().glob("stores/*"):
        places.append(Path(os.fsdecode(files.read_bytes(pointer) or b"")))
    found = []
    for place in sorted({place.resolve() for place in places if place.is_absolute()}):
        try:
            if (place / "pair.json").is_file() and (store := PairStore(place, warn)).state:
                found.append(store)
        except (NxsError, OSError) as error:
            warn(str(error))
    return found


def at_work(store: PairStore | None, root: Path) -> list[PairStore]:
    """The other pairs that have `root` as their work tree, and are not closed."""
    return [
        other
        for other in stores(lambda damage: None)  # `list` reports that.
        if other.state.git_root == str(root) and not other.state.closed
        if store is None or other.path != store.path
    ]


def sharing(store: PairStore | None, root: Path) -> str | None:
    """The warning that is due where other open pairs work in `root`."""
    others = [f"'{other.state.slug}' ({other.path})" for other in at_work(store, root)]
    if not others:
        return None
    return (
        f"{root} is also the work tree of the pair {', '.join(others)}, so only one of them can "
        "have a unit that writes; give one its own with `nxs pair init SLUG --worktree`, "
        "or end the other with `nxs pair close`"
    )


def warn_of_others(store: PairStore) -> None:
    if warning := sharing(store, store.root):
        store.warn(warning)
