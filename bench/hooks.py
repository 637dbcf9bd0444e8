"""What git's hooks and the agent's hooks add. Every function yields as `comparisons` does."""

import json
import os

from gitstore import Workspace

from . import stores
from .comparisons import NXS, python
from .timing import paired, program, run

HOOK = program("nxs-hook")


def event(repo, **fields):
    """In a conversation of its own, which has had its session start."""
    common = {"session_id": os.urandom(8).hex(), "cwd": str(repo)}
    run(repo, HOOK, "claude", "start", stdin=json.dumps(common).encode())
    return json.dumps(common | fields).encode()


def file_event(repo):
    (repo / "notes.py").touch()
    return event(repo, tool_name="Read", tool_input={"file_path": str(repo / "notes.py")})


def prompt_event(repo):
    return event(repo, prompt=" ".join(stores.fact(-1)["body"].split()[:40]))


def git_hooks(root):
    repo, plain = stores.team(root, 10_000, "ours", "plain")
    run(repo, NXS, "hooks", "install", "--sync")
    stores.commit_all(repo)

    def commit(clone):
        (clone / "code.txt").write_text(os.urandom(8).hex())
        stores.git(clone, "add", "code.txt")
        return run(clone, "git", "commit", "-qm", "change")

    def push(clone):
        commit(clone)
        return run(clone, "git", "push", "-q", "origin", f"HEAD:refs/heads/{clone.name}")

    result = paired(lambda: commit(repo), python("pass"), 61)
    yield "git commit with hooks", "python -c pass", 2.5, result
    result = paired(lambda: push(repo), lambda: push(plain), 31)
    yield "git push with hooks", "without", None, result


def agent_hooks(root):
    (repo,) = stores.team(root, 10_000, "ours")
    bare = python("import sqlite3, json")
    for kind, payload, work, limit in (
        ("file", file_event, "the file hook, nothing to say", 1.7),
        ("prompt", prompt_event, "the prompt hook, 40 words", 2.5),
    ):

        def hook(kind=kind, payload=payload):
            return run(repo, HOOK, "claude", kind, stdin=payload(repo))

        yield work, "importing sqlite3, json", limit, paired(hook, bare, 61)


def guards(root):
    (repo,) = stores.team(root, 10_000, "ours")
    with Workspace.open(repo) as ws, ws.log.write() as tx:
        for number in range(50):
            program = ("git", "npm", "make", "docker", f"tool{number}")[number % 5]
            values = {
                "forbid_command": [f"{program} verb{number} --flag"],
                "forbid_edit": [f"made{number}/**"],
                "forbid_text": [f"call{number}(", f"other{number}("],
                "on_error": [f"error number {number} has come"],
            }
            tx.put("memory", f"fact-{number}", "classify", values)
    (repo / "notes.py").touch()
    shell = {"command": "git status --short && cat notes.py | head -5"}
    edit = {"file_path": str(repo / "notes.py"), "old_string": "a", "new_string": "b"}
    bare = python("import sqlite3, json")
    for kind, work, arguments in (
        ("tool", "before a command", shell),
        ("tool", "before an edit", edit),
        ("file", "after a command", shell),
    ):
        payload = event(repo, tool_input=arguments, tool_response={"stdout": "a line\n" * 40})

        def hook(kind=kind, payload=payload):
            return run(repo, HOOK, "claude", kind, stdin=payload)

        hook()
        yield f"the hook {work}, 200 guards", "importing sqlite3, json", 1.7, paired(hook, bare, 61)
