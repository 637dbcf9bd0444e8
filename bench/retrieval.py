"""How often the installed Claude Code hooks deliver the memory that a task needed.

A corpus is a folder with two JSON Lines files. memories.jsonl is an export, oldest first. Each line
of queries.jsonl has `query`, `relevant` (keys), `paths` (what the task changed) and `kind`: cited,
issue or path. A cited query also has `before`, and is asked of the store as it was then.
"""

import io
import json
import os
import re
import subprocess
import sysconfig
from collections import Counter
from pathlib import Path

from gitstore import Workspace

from . import stores
from .timing import program


class Session:
    """Runs the lines that `nxs setup claude` wrote, as Claude Code does."""

    def __init__(self, repo):
        self._repo = repo
        self._id = os.urandom(8).hex()
        self._hooks = json.loads((repo / ".claude/settings.json").read_text())["hooks"]
        self.keys = set()
        self.said = ""

    def start(self):
        return self._run("SessionStart", source="startup")

    def prompt(self, text):
        return self._run("UserPromptSubmit", prompt=text)

    def read(self, path):
        file = self._repo / path
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        return self._run("PostToolUse", tool_name="Read", tool_input={"file_path": str(file)})

    def failed(self, command, output):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self._run("PostToolUseFailure", **call, error=f"Exit code 1\n{output}")

    def is_stopped(self, **arguments):
        reply = self._reply("PreToolUse", tool_input=arguments)
        return reply.get("permissionDecision") == "deny"

    def _run(self, event, **fields):
        self.said = self._reply(event, **fields).get("additionalContext", "")
        found = set(re.findall(r"(?m)^(?:- \*\*|### )([^*\s]+)", self.said))
        self.keys |= found
        return found

    def _reply(self, event, **fields):
        payload = {"session_id": self._id, "cwd": str(self._repo), "hook_event_name": event}
        done = subprocess.run(
            ["sh", "-c", self._hooks[event][0]["hooks"][0]["command"]],
            cwd=self._repo,
            env={
                **os.environ,
                "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            },
            input=json.dumps(payload | fields).encode(),
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def lines_of(folder, name):
    lines = Path(folder, name).read_text().splitlines()
    return [*map(json.loads, lines)] if name.endswith(".jsonl") else lines


def project(path):
    repo = stores.empty(path)
    subprocess.run(
        [program("nxs"), "setup", "claude", "--no-pull"], cwd=repo, check=True, capture_output=True
    )
    return repo


def measure(corpus, root):
    """Yields (what, hits, queries)."""
    memories, queries = (lines_of(corpus, name) for name in ("memories.jsonl", "queries.jsonl"))
    repo = project(root / "project")

    def of_kind(kind):
        return [query for query in queries if query["kind"] == kind]

    hits = Counter()
    cited = sorted(of_kind("cited"), key=lambda query: query["before"])
    with Workspace.open(repo) as ws:
        for query, other in zip(cited, cited[len(cited) // 2 :] + cited, strict=False):
            load(ws, [memory for memory in memories if memory["updated"] <= query["before"]])
            session, wanted = Session(repo), set(query["relevant"])
            hits["prime"] += bool(wanted & session.start())
            session.prompt(query["query"])
            hits["prime and the first prompt"] += bool(wanted & session.keys)
            for path in query["paths"]:
                if not wanted & session.keys:
                    session.read(path)
            hits["those, and reading the files that the task changed"] += bool(
                wanted & session.keys
            )
            later = Session(repo)
            later.start()
            for prompt in ("commit and push this", other["query"], query["query"]):
                later.prompt(prompt)
            hits["the third prompt, after a chore and another task"] += bool(wanted & later.keys)
        yield from ((f"cited, delivered by {how}", n, len(cited)) for how, n in hits.items())

        load(ws, memories)
        for kind, what, ask in (
            ("issue", "in `nxm context TITLE`", lambda q: ws.memory.context(q).memories),
            ("path", "in `nxm context --path`", lambda q: ws.memory.context(paths=q).memories),
            ("path", "in `nxm search PATH`", lambda q: [h.memory for h in ws.memory.search(q)]),
        ):
            found = [{m.key for m in ask(q["query"])} & {*q["relevant"]} for q in of_kind(kind)]
            yield f"{kind}, {what}", sum(map(bool, found)), len(found)


def load(ws, memories):
    lines = "".join(json.dumps(memory) + "\n" for memory in memories)
    ws.memory.import_from(io.BytesIO(lines.encode()), allow_secret=True)
