"""Time, peak memory and disk use of whole commands at one size."""

import shutil
import statistics

from . import hooks, stores
from .comparisons import NXM, NXS, PRIME, RECALL, remember_command
from .timing import peak_mb, run


def disk_mb(*paths):
    files = (file for path in paths for file in [path, *path.rglob("*")] if file.is_file())
    return sum(file.stat().st_blocks for file in files) * 512 / 2**20


def measure(root, size):
    (repo,) = stores.team(root, size, "ours")
    rows = {
        "disk: packed log, MB": disk_mb(repo / ".git/objects"),
        "disk: cache, MB": disk_mb(repo / ".git/nxs"),
        "disk: document, MB": disk_mb(repo / "NEXUS_MEMORY.md"),
    }
    repeated = {"recall": lambda: RECALL, "prime": lambda: PRIME, "remember": remember_command}
    for name, command in repeated.items():
        rows[f"time: {name}, ms"] = (
            statistics.median(run(repo, *command()) for _ in range(11)) * 1000
        )
        rows[f"memory: {name}, MB"] = peak_mb(repo, *command())
    for kind, payload in (("file", hooks.file_event), ("prompt", hooks.prompt_event)):
        hook = (hooks.HOOK, "claude", kind)
        rows[f"memory: the {kind} hook, MB"] = peak_mb(repo, *hook, stdin=payload(repo))
    rows["memory: the start hook, MB"] = peak_mb(repo, hooks.HOOK, "claude", "start")
    rows["disk: cache with the search index, MB"] = disk_mb(repo / ".git/nxs")
    shutil.rmtree(repo / ".git/nxs")
    rows["memory: recall that rebuilds the cache, MB"] = peak_mb(repo, *RECALL)
    importing = (NXM, "import", "--from", str(stores.export(size)))
    rows["memory: import, MB"] = peak_mb(stores.empty(root / "new"), *importing)
    stores.git(root, "clone", "-q", "--no-local", "remote.git", "fresh")
    rows["memory: first sync, MB"] = peak_mb(root / "fresh", NXS, "sync")
    others = [
        *((NXM, *words.split()) for words in ("export", "memories --json", "index", "search bal")),
        *((NXM, *words.split()) for words in ("history fact-5", "doc --check", "migrate plan")),
        *((NXS, *words.split()) for words in ("status", "doctor", "doctor --repair")),
        importing,
    ]
    rows["memory: the highest of 11 other commands, MB"] = max(peak_mb(repo, *c) for c in others)
    return rows
