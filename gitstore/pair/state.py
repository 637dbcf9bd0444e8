"""The content of pair.json."""

import json
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast, get_origin

from .rules.agents import is_kind

T = TypeVar("T")
# The fields that have another name in the file.
_STORED_AS = {"occupant": "mark", "adopted": "settled"}


@dataclass
class Seat:
    """Where an agent sits. `occupant` lets the multiplexer tell it from a later one."""

    name: str = ""
    pane_id: str = ""
    occupant: str = ""


@dataclass
class AgentCommand:
    """How an agent is started. `native_args` is the part that the user gave."""

    kind: str = ""
    permission_mode: str = ""
    start_args: list[str] = field(default_factory=list)
    native_args: list[str] = field(default_factory=list)
    # What `spawn` was told: --permission, and --allow-git.
    asked_mode: str = ""
    allow_git: bool = False


@dataclass
class Sidekick(AgentCommand, Seat):
    generation: int = 0
    fallback: AgentCommand = field(default_factory=AgentCommand)
    failovers: list[str] = field(default_factory=list)
    rotation_required: bool = False
    bootstrap_pending: bool = False
    daemon_session: str = ""
    # Whether its pane is the user's own, named with `spawn --pane`.
    borrowed: bool = False
    # What its input box showed before anyone had typed.
    placeholder: str = ""


@dataclass
class Dispatch:
    """The brief that was sent last. `dirty` stamps the files that were changed before it."""

    brief: str = ""
    at: int = 0
    head: str = ""
    generation: int = 0
    dirty: dict[str, str] = field(default_factory=dict)
    # The tips of the branches that held other commits at that time.
    branches: list[str] = field(default_factory=list)
    # What the unit had done before another brief came between.
    carried_commits: list[str] = field(default_factory=list)
    carried_files: list[str] = field(default_factory=list)
    progress_seen: int = 0
    steps_seen: int = 0


@dataclass
class Sent:
    """The message whose answer the master waits for. `seen` means that it was handed over."""

    file: str = ""
    kind: str = ""
    epoch: int = 0
    seen: bool = True
    nudged: bool = False


@dataclass
class State:
    slug: str = ""
    store: str = ""
    cwd: str = ""
    git_root: str = ""
    mux: str = ""
    placement: str = ""
    direction: str = ""
    master: Seat = field(default_factory=Seat)
    sidekick: Sidekick = field(default_factory=Sidekick)
    dispatch: Dispatch = field(default_factory=Dispatch)
    sent: Sent = field(default_factory=Sent)
    # Report name: the version of it that the master was given, and that is in events.tsv.
    shown: dict[str, str] = field(default_factory=dict)
    logged: dict[str, str] = field(default_factory=dict)
    # Report name, or "reviews/NAME": the version of it that was refused, a space, and the reason.
    refused: dict[str, str] = field(default_factory=dict)
    scratches: dict[str, str] = field(default_factory=dict)
    # "SLUG/path": hash of the text that the log held at the last archive or restore.
    archived: dict[str, str] = field(default_factory=dict)
    # The paths of the briefs and reviews that came out of the log, and so from anyone.
    restored: list[str] = field(default_factory=list)
    # Review name: the version of it whose verdict is recorded.
    adopted: dict[str, str] = field(default_factory=dict)
    # Whether `init --worktree` made git_root.
    own_tree: bool = False
    closed: bool = False
    # The shell command that prepares each scratch tree. Like all of this file, it stays local.
    setup: str = ""


def dumps(state: State) -> bytes:
    def stored(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {_STORED_AS.get(name, name): value for name, value in pairs}

    return json.dumps(asdict(state, dict_factory=stored), indent=2).encode() + b"\n"


def loads(text: str) -> State:
    """Raises ValueError for anything that `dumps` would not have written."""
    state = build(State, json.loads(text), "the top level")
    for kind in (state.sidekick.kind, state.sidekick.fallback.kind):
        if kind and not is_kind(kind):
            raise ValueError(f"'{kind}' is no kind of agent")
    if not state.slug:
        raise ValueError("it has no slug")
    return state


def build(shape: type[T], value: Any, where: str) -> T:
    """A dataclass from its JSON form. Raises ValueError for a value of another type."""
    if type(value) is shape:
        return value
    expected, members = _layout(cast(type, shape))
    if type(value) is not expected:
        raise ValueError(f"{where} is not of type {expected.__name__}")
    if members:
        given = (member for member in members if member.key in value)
        return shape(**{name: build(kind, value[key], key) for name, key, kind in given})
    for item in value.values() if isinstance(value, dict) else value:
        build(str, item, f"an entry of {where}")
    return cast(T, value)


class _Member(NamedTuple):
    name: str
    key: str
    shape: Any


@cache
def _layout(shape: type) -> tuple[Any, list[_Member]]:
    """The type of its JSON form, and the fields if it is a dataclass."""
    if not is_dataclass(shape):
        return get_origin(shape) or shape, []
    return dict, [_Member(f.name, _STORED_AS.get(f.name, f.name), f.type) for f in fields(shape)]
