"""Every command, flag, JSON field and Python member of the first release is still there.

The scripts in probes/ run under both versions, and what the release shows is what is expected.
"""

import re
import shutil

import pytest

from tests.release.shapes import SIDEKICK_VERBS, assert_kept, places, shape
from tests.release.versions import once
from tests.repos import Clone, Team

# The server is in test_mcp_tools.py. The verbs are in test_live_pair.py.
NOT_TOURED = {"nxs mcp serve", *(f"nxs pair {verb}" for verb in SIDEKICK_VERBS)}
# These hold strings, so an empty one hides no field.
PLAIN_LISTS = ("refs", "depends_on", "blocked_by", "cycle", "open", "gates")
PLAIN_LISTS += ("nxs status: .hooks", "nxs status: .skipped")
# Internal, though the page has a member of this name elsewhere.
NAMESAKES = {"ws.config.check"}


@pytest.fixture
def probed(run_folder):
    """Runs a probe under a version, once in a test run."""

    def probe(version, name):
        return once(run_folder / f"{version.name}-{name}", lambda at: tour(version, name, at))

    return probe


def tour(version, name, folder):
    team = Team(folder)
    team.clone("alice")
    team.clone("bob")
    # With only these on PATH, `nxs pair` finds no multiplexer and no agent.
    tools = folder / "tools"
    tools.mkdir()
    for tool in ("git", "sh"):
        (tools / tool).symlink_to(shutil.which(tool))
    env = {
        "PATH": str(tools),
        "XDG_STATE_HOME": str(folder / "state"),
        "NXS_PAIR_MASTER_MODE": "auto",
    }
    return version.probe(f"{name}.py", Clone(folder), env=env)


def fields(results):
    return {f"{r['command']}: {fact}" for r in results for fact in shape(r["printed"])}


def error_kinds(results):
    printed = (dict(places(result["printed"])) for result in results)
    return [values[".error.kind"] for values in printed if ".error.kind" in values]


def test_the_release_runs_its_own_code(release, tmp_path):
    assert {"nxs", "nxm", "nxf", "nxc"} <= {path.name for path in release.scripts.iterdir()}
    done = release.at(Clone(tmp_path)).run("nxm", "--help", env={"PYTHONVERBOSE": "1"})
    modules = re.findall(r"(?m)^import '(gitstore[\w.]*)'", done.stderr)
    files = re.findall(r"(?m)^# code object from '?(.*)", done.stderr)
    own = [file for file in files if file.startswith(str(release.scripts.parent))]
    assert len(own) == len(set(modules)) > 0


def test_every_command_flag_choice_and_argument_is_kept(release, today, probed):
    old = probed(release, "grammar")
    assert "argument 1 = gemini" in old["nxs setup"]["accepts"]
    assert_kept(old, probed(today, "grammar"))


def test_every_json_field_is_kept(release, today, probed):
    old, new = probed(release, "command_tour"), probed(today, "command_tour")
    assert "nxm conflicts: [].registers[].rivals[].op is str" in fields(old)
    assert sorted(fields(old) - fields(new)) == []
    assert "not_found" in error_kinds(old)
    assert error_kinds(new) == error_kinds(old)


def test_the_tour_shows_every_command_of_the_release_with_its_lists_filled(release, probed):
    results = probed(release, "command_tour")
    commands = {name for name, found in probed(release, "grammar").items() if not found["group"]}
    assert commands - {result["command"] for result in results} == NOT_TOURED
    empty, filled = set(), set()
    for result in results:
        for path, value in places(result["printed"], f"{result['command']}: "):
            (empty if value in ([], {}) else filled).add(path)
    assert (
        sorted(
            path
            for path in empty - filled - {"nxm migrate apply: .removed"}
            if not path.endswith(PLAIN_LISTS)
        )
        == []
    )


@pytest.fixture
def documented(release, tmp_path):
    """The code spans of the release's own page on the library."""
    page = release.at(Clone(tmp_path)).json("nxs", "guide", "python")["text"]
    return re.findall(r"`([^`\n]+)`", page)


def words(texts):
    return set(re.findall(r"\w+", " ".join(texts)))


def calling_rules(parameters):
    accepts, requires = [], []
    for position, parameter in enumerate(parameters):
        name, kind = parameter["name"], parameter["kind"]
        if kind.startswith("VAR_"):
            accepts.append(kind)
            continue
        if "POSITIONAL" in kind:
            accepts.append(f"{name} at position {position}")
        if "KEYWORD" in kind:
            accepts.append(f"{name} by keyword")
        if not parameter["optional"]:
            requires.append(name)
    return {"accepts": accepts, "requires": requires}


def test_every_documented_member_keeps_its_signature(release, today, probed, documented):
    names, keywords = {re.match(r"\w*", span)[0] for span in documented}, words(documented)
    old = {
        member: calling_rules(
            [p for p in parameters if p["kind"] != "KEYWORD_ONLY" or p["name"] in keywords]
        )
        for member, parameters in probed(release, "library_tour")["members"].items()
        if member.rpartition(".")[2] in names and member not in NAMESAKES
    }
    assert "again by keyword" in old["ws.memory.migration.apply"]["accepts"]
    members = probed(today, "library_tour")["members"]
    assert_kept(old, {member: calling_rules(found) for member, found in members.items()})


def test_every_documented_attribute_of_a_result_is_kept(release, today, probed, documented):
    """Those are the fields of the matching command's JSON, and the exceptions on the page."""
    printed = probed(release, "command_tour")
    old = set()
    for command, paths in probed(release, "library_tour")["results"].items():
        known = words(documented) | words(fields(r for r in printed if r["command"] == command))
        old |= {f"{command}: {path}" for path in paths if words([path]) <= known}
    assert {"nxs sync: .overruled[].register", "nxm search: [].snippet"} <= old
    results = probed(today, "library_tour")["results"]
    new = {f"{command}: {path}" for command, paths in results.items() for path in paths}
    assert sorted(old - new) == []
