"""A tool call as the hosts spell it: its shell line, the files that it names, and its edits."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitstore.memory.guards.edits import Edit, Replacement

MOST_OUTPUT = 1024 * 1024
_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_FOLDER = ("dir_path", "working_directory", "workdir", "directory", "cwd")
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString", "new_source", "insert_text", "code")
_WHOLE = ("content", "file_text", "contents")
_RESULTS = ("tool_response", "tool_result", "toolResult", "tool_output", "error", "error_message")
_PATCH_START = "*** Begin Patch"
_PATCHED = r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.++)\n?"
_VERBS = ("Get-", "Set-", "Select-", "Remove-", "New-", "Test-", "Push-", "Invoke-")
_CMDLET = rf"(?:^|[;|]\s*+)(?:{'|'.join(_VERBS)})[A-Z]"
# How Claude Code, Gemini CLI, Copilot and Cursor give a code.
_EXIT_CODE = r'(?i)(?:^|\n|completed with |")exit ?code"?:? ?(-?\d+)'


class Call(NamedTuple):
    """`paths` and `edits` are absolute."""

    line: str = ""
    powershell: bool = False
    folder: str = ""
    paths: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    output: str = ""

    def exit_code(self) -> int | None:
        ends = f"{self.output[:100]}\n{self.output[-300:]}"
        codes = re.findall(_EXIT_CODE, ends) if "exit" in ends.lower() else []
        return int(codes[-1][:9]) if codes else None


def parse(host: str, payload: dict[str, Any], cwd: str) -> Call:
    tool = first_text(payload, "tool_name", "toolName").lower()
    arguments = _decoded(payload.get("tool_input", payload.get("toolArgs")))
    given = arguments if isinstance(arguments, dict) else {"patch": arguments}
    folder = os.path.normpath(os.path.join(cwd, first_text(given, *_FOLDER)))
    line = first_text(given, "command", "cmd", "patch", "input")
    if line.lstrip().startswith(_PATCH_START):
        edits = tuple(patched(line, folder))
        return Call(folder=folder, paths=tuple(edit.path for edit in edits), edits=edits)
    if line and not first_text(given, *_PATH):
        # Codex calls its shell Bash on every system.
        on_windows = os.name == "nt" and not (host == "claude" and tool == "bash")
        powershell = "powershell" in tool or on_windows or _starts_with_cmdlet(line)
        return Call(line, powershell, folder, output=_output(payload))
    parts = [*_parts(given, cwd)]
    edits = tuple(_edits(parts, deletes="delete" in tool))
    return Call(folder=cwd, paths=tuple(path for path, _ in parts), edits=edits)


def patched(patch: str, folder: str) -> Iterator[Edit]:
    """A file that is moved is written under both its names."""
    pieces = re.split(_PATCHED, patch)[1:]
    for verb, name, hunks in zip(pieces[0::3], pieces[1::3], pieces[2::3], strict=True):
        lines, path = hunks.split("\n"), os.path.join(folder, name.strip())
        old, new = ("\n".join(x[1:] for x in lines if x.startswith(sign)) for sign in "-+")
        if verb == "Add File":
            yield Edit(path, whole=new)
        else:
            yield Edit(path, (Replacement(old, new),))


def first_text(fields: dict[str, Any], *names: str) -> str:
    return next((v for v in map(fields.get, names) if v and isinstance(v, str)), "")


def _starts_with_cmdlet(line: str) -> bool:
    return any(verb in line for verb in _VERBS) and bool(re.search(_CMDLET, line))


def _parts(value: object, cwd: str, path: str = "", depth: int = 4) -> Iterator[tuple[str, Any]]:
    """Each object of the arguments that is about a file, with that file."""
    if isinstance(value, dict) and depth:
        path = os.path.join(cwd, own) if (own := first_text(value, *_PATH)) else path
        if path:
            yield path, value
        listed = value["files"] if isinstance(value.get("files"), list) else []
        yield from ((os.path.join(cwd, each), {}) for each in listed if isinstance(each, str))
        yield from _parts([*value.values()], cwd, path, depth)
    elif isinstance(value, list) and depth:
        for inner in value:
            yield from _parts(inner, cwd, path, depth - 1)


def _edits(parts: list[tuple[str, Any]], deletes: bool) -> Iterator[Edit]:
    """Some hosts run the hook for every tool, so the fields tell an edit from a read."""
    changes: dict[str, list[Replacement]] = {}
    for path, fields in parts:
        if any(isinstance(fields.get(name), str) for name in _WHOLE):
            yield Edit(path, whole=first_text(fields, *_WHOLE))
        elif any(isinstance(fields.get(name), str) for name in _NEW):
            everywhere = bool(fields.get("replace_all") or fields.get("allow_multiple"))
            change = Replacement(first_text(fields, *_OLD), first_text(fields, *_NEW), everywhere)
            changes.setdefault(path, []).append(change)
        elif deletes:
            yield Edit(path)
    yield from (Edit(path, tuple(each)) for path, each in changes.items())


def _output(payload: dict[str, Any]) -> str:
    """Of a longer one, both ends."""
    results = [_decoded(payload.get(n)) if n == "tool_output" else payload.get(n) for n in _RESULTS]
    text, half = "\n".join(_texts(results)), MOST_OUTPUT // 2
    return text if len(text) <= MOST_OUTPUT else f"{text[:half]}\n{text[-half:]}"


def _texts(value: object, depth: int = 4) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth:
        yield from (text for inner in value for text in _texts(inner, depth - 1))
    elif isinstance(value, dict) and depth:
        # Gemini CLI repeats the output for the user's screen.
        yield from _texts([v for name, v in value.items() if name != "returnDisplay"], depth)
        if isinstance(code := value.get("exitCode", value.get("exit_code")), int):
            yield f"Exit code {code}"


def _decoded(value: object) -> object:
    """Some hosts send an object as a string of JSON."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
    except (ValueError, RecursionError):
        return value
