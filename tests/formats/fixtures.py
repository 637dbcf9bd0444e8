"""Opening the files in frozen/, whose README says what each holds."""

import json
import os
from pathlib import Path

from tests.repos import Clone

FROZEN = Path(__file__).parent / "frozen"


def unbundle(name, folder):
    Clone(folder).git("clone", "-q", "-b", "main", FROZEN / f"{name}.bundle", name)
    clone = Clone(folder / name)
    clone.git("fetch", "-q", "origin", "refs/nxs/*:refs/nxs/*", "refs/notes/*:refs/notes/*")
    return clone


def unpack(name, folder):
    Clone(folder).run("tar", "--no-same-owner", "-xf", FROZEN / f"{name}.tar.xz")
    for path in folder.glob("home/**/*"):
        if path.is_file() and b"@ROOT@" in (data := path.read_bytes()):
            path.write_bytes(data.replace(b"@ROOT@", os.fsencode(folder)))
    return Clone(folder / "alice")


def assert_prints_as_it_did(clone, name):
    for command, expected in json.loads((FROZEN / f"{name}.json").read_text()).items():
        done = clone.run(*command.split(), "--json")
        assert holds(json.loads(done.stdout), expected), (command, done.stdout)
        assert done.stderr == "", command


def holds(found, expected):
    """Whether the two are equal, but for fields that only `found` has."""
    if isinstance(expected, dict):
        return all(name in found and holds(found[name], value) for name, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


def troubles(clone):
    findings = clone.json("nxs", "doctor", code=None)["findings"]
    assert findings
    return [finding for finding in findings if finding["level"] != "ok"]
