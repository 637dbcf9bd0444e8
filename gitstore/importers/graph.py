"""The knowledge graph of the MCP server-memory: entities with observations, and relations."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .keys import free, typeable
from .source import Reading, fitting

Lines = Iterable[tuple[int, dict[str, Any]]]

_FIELDS = {
    "entity": {"type", "name", "entityType", "observations"},
    "relation": {"type", "from", "to", "relationType"},
}


def is_record(fields: dict[str, Any]) -> bool:
    return bool(_kind(fields)) or "entityType" in fields or _is_whole_graph(fields)


def read_lines(lines: Lines, allow_secret: bool) -> Reading:
    """One memory for each entity. A relation is written into both of its ends."""
    reading = Reading("server-memory", allow_secret)
    entities: dict[str, list[tuple[str, dict[str, Any]]]] = {}
    relations = []
    unused: set[str] = set()
    for place, fields in _unpacked(lines):
        kind = _kind(fields)
        if kind == "entity":
            entities.setdefault(fields["name"], []).append((place, fields))
        elif kind == "relation":
            relations.append((place, fields))
        else:
            reading.skip(place, "it is neither an entity with a name nor a relation with two ends")
            continue
        unused |= fields.keys() - _FIELDS[kind]
    related: dict[str, list[str]] = {name: [] for name in entities}
    for place, fields in relations:
        source, target = fields["from"], fields["to"]
        said = f"{source} {fields.get('relationType') or 'relates to'} {target}"
        if source not in related and target not in related:
            reading.skip(place, "neither end of this relation is an entity")
        for end in {source, target} & related.keys():
            related[end].append(said)
    keys: set[str] = set()
    for name, copies in entities.items():
        keys.add(key := free(typeable(name) or "entity", keys.__contains__))
        kinds = dict.fromkeys(str(f["entityType"]) for _, f in copies if f.get("entityType"))
        title = f"{name} ({', '.join(kinds)})" if kinds else name
        seen = [text for _, fields in copies for text in _observations(fields)]
        parts = [title, _bullets(seen), related[name] and f"Relations:\n{_bullets(related[name])}"]
        line = fitting([*(f"{title}: {first}" for first in seen[:1]), title])
        body = "\n\n".join(part for part in parts if isinstance(part, str) and part)
        reading.offer(copies[0][0], key, body, line, others=((), ()))
    reading.note_unused("entities and relations", unused)
    return reading


def _kind(fields: dict[str, Any]) -> str | None:
    kind = fields.get("type")
    name = fields.get("name")
    if isinstance(name, str) and name.strip() and (kind == "entity" or "entityType" in fields):
        return "entity"
    has_ends = isinstance(fields.get("from"), str) and isinstance(fields.get("to"), str)
    return "relation" if has_ends and (kind == "relation" or "relationType" in fields) else None


def _is_whole_graph(fields: dict[str, Any]) -> bool:
    """The form in which the server's `read_graph` answers."""
    entities = fields.get("entities")
    return isinstance(entities, list) and any(isinstance(e, dict) and _kind(e) for e in entities)


def _unpacked(lines: Lines) -> Iterator[tuple[str, dict[str, Any]]]:
    for line, fields in lines:
        if not _is_whole_graph(fields):
            yield f"line {line}", fields
            continue
        for name in ("entities", "relations"):
            listed = fields.get(name)
            for number, entry in enumerate(listed if isinstance(listed, list) else [], 1):
                yield f"{name} {number}", entry if isinstance(entry, dict) else {}


def _observations(fields: dict[str, Any]) -> list[str]:
    given = fields.get("observations") or []
    return [
        entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
        for entry in (given if isinstance(given, list) else [given])
    ]


def _bullets(texts: list[str]) -> str:
    return "\n".join("- " + text.replace("\n", "\n  ") for text in dict.fromkeys(texts))
