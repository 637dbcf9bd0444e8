"""The folded state: one blob for each entity, under state/MODULE/h/h/REST."""

from gitstore.base import libraries
from gitstore.git.trees import FOLDER, Entry, Trees

from .entity import Entity, decode, encode, join

# The largest blob that a clone takes from a peer, and so the largest entity that it writes.
MAX_FILE = 64 * 2**20


def path_of(module: str, key: str) -> str:
    """Keys are hashed, so that none can be an illegal or a colliding path."""
    digest = libraries.hashlib.sha256(key.encode()).hexdigest()
    return f"{module}/{digest[0]}/{digest[1]}/{digest[2:32]}"


def module_of(path: str) -> str:
    return path.partition("/")[0]


def entity_at(path: str, data: bytes) -> Entity:
    """Raises ValueError unless `data` is an entity and `path` is where it belongs."""
    entity = decode(data)
    if path_of(module_of(path), entity.key) != path:
        raise ValueError("its key does not hash to its path")
    return entity


def load(trees: Trees, path: str, entry: Entry | None) -> Entity | None:
    """The entity, or None for a malformed one: the cache reports those."""
    if entry is None:
        return None
    try:
        return entity_at(path, trees.content(entry))
    except ValueError:
        return None


def entity_in(trees: Trees, tree: str | None, module: str, key: str) -> Entity | None:
    path = path_of(module, key)
    return load(trees, path, trees.find(tree, path))


def join_states(trees: Trees, ours: str | None, theirs: str | None) -> str | None:
    def join_entries(path: str, a: Entry, b: Entry) -> Entry:
        mine, other = load(trees, path, a), load(trees, path, b)
        if mine and other:
            return trees.file(encode(join(mine, other)))
        if mine or other:
            return a if mine else b
        # Neither can be read. A folder may hold entities; beyond that, any fixed rule converges.
        return max(a, b, key=lambda entry: (entry.mode == FOLDER, entry))

    return trees.merge(ours, theirs, join_entries)
