"""Looking for a text with plain git and the file system, and none of the product's code."""

import re

from tests.repos import DOC

SECRET = "s3cr3t-Pa55"
LEAK = f"The staging database is postgres://app:{SECRET}@db.example.com/app"
_REFS = ("refs/nxs", "refs/nxs-remotes", "refs/notes/nxs", "refs/heads/nxs/log")


def objects(clone):
    """The bytes of every object that an nxs ref or its reflog reaches."""
    patterns = (*_REFS, "refs/remotes/*/nxs/log")
    refs = clone.git("for-each-ref", "--format=%(refname)", *patterns).split()
    if not refs:
        return ""
    logged = clone.git("log", "-g", "--format=%H %gs", *refs, "--")
    tips = [*refs, *(line.split()[0] for line in logged.splitlines())]
    for file in clone.path.glob(".git/logs/refs/**/*"):  # Also each line's old value.
        if file.is_file() and re.search("nxs(?!/document)", str(file.relative_to(clone.path))):
            tips += [
                line.split()[0] for line in file.read_text().splitlines() if line[:9] != "0" * 9
            ]
    listed = clone.git(
        "rev-list", "--objects", "--no-object-names", "--stdin", stdin="\n".join(tips)
    )
    return logged + clone.git("cat-file", "--batch", stdin=listed)


def traces(clone, *texts):
    """The places in a clone, or in a bare remote, that hold any of the texts."""
    texts = texts or (SECRET,)
    patterns = (".git/nxs*/**/*", ".git/logs/**/*", DOC)
    files = (path for pattern in patterns for path in clone.path.glob(pattern) if path.is_file())
    places = {str(f.relative_to(clone.path)): f.read_bytes().decode("latin-1") for f in files}
    places["objects"] = objects(clone)
    return sorted(place for place, held in places.items() if any(text in held for text in texts))


def anywhere_in_git(clone):
    return SECRET in clone.git("cat-file", "--batch-all-objects", "--batch")


def leak(clone, key="db", **registers):
    """Returns the op."""
    clone.remember(key, LEAK, introduction=f"log in with {SECRET}", allow_secret=True, **registers)
    clone.warnings.clear()
    return clone.ws.memory.history(key)[0].op


def format_of(clone, ref="refs/nxs/log"):
    return int(clone.git("show", f"{ref}:meta.json").split('"format":')[1].strip("}"))


def subjects(clone):
    return clone.git("log", "--format=%s", "refs/nxs/log").split("\n")


def troubles(clone):
    return [finding for finding in clone.ws.doctor().findings if finding.level != "ok"]


def has_an_op_twice(clone):
    """As it would if the commits of two generations had been joined."""
    commits = clone.git("rev-list", "--no-merges", "refs/nxs/log").split()
    listed = clone.git("cat-file", "--batch", stdin="".join(f"{c}:ops.json\n" for c in commits))
    ids = re.findall(r'"id":"(\w+)"', listed)
    return len(ids) != len(set(ids))
