"""The hooks and `nxm stale` with 100,000 files, 20,000 commits and 300 tied memories."""

import io
import json
import subprocess

from gitstore import Workspace

from . import stores
from .hooks import HOOK, event
from .timing import paired, program, run

_TIES = 300


def large_repository(root):
    small, large = (
        _project(root / "small", 300, 1, 200),
        _project(root / "large", 1000, 100, 20_000),
    )
    prompt = " ".join(stores.fact(0)["body"].split()[:40]) + " in pkg/d0/f0.py"
    for kind, fields in (
        ("file", {"tool_input": {"file_path": "pkg/d0/f0.py"}}),
        ("prompt", {"prompt": prompt}),
    ):

        def hook(repo, kind=kind, fields=fields):
            return lambda: run(repo, HOOK, "claude", kind, stdin=event(repo, **fields))

        result = paired(hook(large), hook(small), 15)
        yield f"the {kind} hook, large repository", "a small one", 2, result
    stale = paired(
        lambda: run(large, program("nxm"), "stale"), lambda: run(large, "git", "status"), 7
    )
    yield "nxm stale, large repository", "git status", 5, stale


def _project(path, folders, files, commits):
    """Half of the memories are about a file and half about a folder. A third are stale."""
    path.mkdir()
    stores.git(path, "init", "-q")
    names = [f"pkg/d{folder}/f{file}.py" for folder in range(folders) for file in range(files)]
    changes = [names, *([names[number * 7 % len(names)]] for number in range(commits - 1))]
    stream = "".join(_commit(number, changed) for number, changed in enumerate(changes))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, input=stream.encode(), check=True)
    stores.git(path, "reset", "-q", "--hard")
    tied = [f"pkg/d{number}" + ("" if number % 2 else "/f0.py") for number in range(_TIES)]
    asked = ["git", "rev-parse", *(f"HEAD:{name}" for name in tied)]
    ids = subprocess.check_output(asked, cwd=path, text=True).split()
    records = (
        {**stores.fact(n), "category": "x", "about": {tied[n]: ids[n]}} for n in range(_TIES)
    )
    with Workspace.open(path) as ws:
        ws.init()
        ws.memory.import_from(io.BytesIO("\n".join(map(json.dumps, records)).encode()))
    for number in range(0, _TIES, 3):
        (path / f"pkg/d{number}/f0.py").write_text("changed\n")
    stores.commit_all(path)
    return path


def _commit(number, names):
    head = f"commit refs/heads/main\ncommitter a <a@example.com> {1_600_000_000 + number} +0000\n"
    text = f"{number}\n"
    return f"{head}data 1\nx\n" + "".join(
        f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name in names
    )
