"""What lefthook's configuration runs, and where a line can be added to it."""

import glob
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gitstore.base import libraries
from gitstore.base.errors import NxsError
from gitstore.base.jsonfiles import uncommented
from gitstore.base.textfile import read_text

# In the order in which lefthook looks; it takes the first main and the first local file.
_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")


class Lefthook:
    """Raises `NxsError` where lefthook would stop at the configuration."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._main = self._first("") or "lefthook.yml"
        self._local = self._first("-local") or f"{self._main.rpartition('.')[0]}-local.yml"
        self._files = {name: self._load(name) for name in (self._main, self._local)}

    def command_lines(self, hook: str) -> Iterator[str]:
        """What the hook runs, apart from what is switched off for good."""
        merged: dict[str, Any] = {}
        commands: dict[str, dict[str, Any]] = {}
        jobs: list[Any] = []
        for layer in self._layers():
            section = _table(layer.get(hook))
            merged |= section
            jobs += _list(section.get("jobs"))
            for name, command in _table(section.get("commands")).items():
                commands[name] = commands.get(name, {}) | _table(command)
        if merged.get("skip") is True:
            return
        jobs += [{"name": name, **command} for name, command in commands.items()]
        excluded, seen = _list(merged.get("exclude_tags")), set()
        while jobs:
            job = jobs.pop()
            if not isinstance(job, dict) or id(job) in seen:  # An alias can make a cycle.
                continue
            seen.add(id(job))
            names = [name for name in (job.get("name"), *_list(job.get("tags"))) if name]
            if job.get("skip") is not True and not any(name in excluded for name in names):
                jobs += _list(_table(job.get("group")).get("jobs"))
                if isinstance(job.get("run"), str):
                    yield job["run"]

    def advice(self, hook: str, command: str) -> str:
        """Lines that repeat no key of the file that they go into."""
        # Lefthook skips a command in a commit or push without files, unless it names its own.
        files = self._main if self._files[self._main] else self._local
        lines = [
            f"{hook}:",
            "  commands:",
            "    nxs:",
            f"      files: echo {files}",
            f"      run: ': {{files}}; {command}'",
        ]
        for name in (self._local, self._main):
            if name.endswith((".yml", ".yaml")) and hook not in self._files[name]:
                return "\n".join([f"Add at the end of {name}:", *lines])
        return "\n".join([f"Merge into the `{hook}` that {self._local} has, key by key:", *lines])

    def _layers(self) -> Iterator[dict[str, Any]]:
        """Later ones win. Configurations under `remotes` are not followed."""
        for config in self._files.values():
            yield config
            for pattern in _list(config.get("extends")):
                if isinstance(pattern, str):
                    for name in sorted(glob.glob(pattern, root_dir=self._root)):
                        yield self._load(name)

    def _first(self, kind: str) -> str | None:
        names = (stem + kind + suffix for suffix in _SUFFIXES for stem in _STEMS)
        return next((name for name in names if (self._root / name).is_file()), None)

    def _load(self, name: str) -> dict[str, Any]:
        if not (path := self._root / name).is_file():
            return {}
        try:
            text = read_text(path)
            if path.suffix == ".toml":
                return libraries.tomllib.loads(text)
            if path.suffix in (".json", ".jsonc"):
                return _table(json.loads(uncommented(text)))
            return _table(_strict_yaml(text))
        except (ValueError, RecursionError, libraries.yaml.YAMLError) as error:
            raise NxsError(
                "validation",
                f"lefthook cannot read {name} ({' '.join(str(error).split())}), "
                "and so fails in every hook",
                remedy="correct the file",
            ) from None


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strict_yaml(text: str) -> Any:
    """Like lefthook, and unlike PyYAML, it refuses a key that comes twice."""

    class Strict(libraries.yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> Any:
            node = super().compose_mapping_node(anchor)
            seen = set()
            for key, _ in node.value:
                if isinstance(key, libraries.yaml.ScalarNode):
                    if key.value in seen:
                        raise ValueError(f"line {key.start_mark.line + 1} repeats `{key.value}:`")
                    seen.add(key.value)
            return node

    return libraries.yaml.load(text, Strict)
