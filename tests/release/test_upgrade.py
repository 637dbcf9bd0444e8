"""What the first release left in a clone works once today's code is installed over it."""

import json

import pytest

from tests.release.shapes import narrowed, places
from tests.repos import DOC

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
ON_COMMIT = '[document]\nupdate = "commit"\n'


@pytest.fixture
def before(release, team):
    clone = release.at(team.clone("alice"))
    clone.run("nxs", "init")
    return clone


@pytest.fixture
def after(today, before):
    """The same clone."""
    return today.at(before)


def assert_healthy(clone):
    findings = clone.json("nxs", "doctor")["findings"]
    assert findings
    assert [finding for finding in findings if finding["level"] != "ok"] == []


def test_the_store_the_config_and_the_document_pass_todays_checks(before, after, team):
    before.run("nxs", "init", "--sync-ref", "branch")
    before.remember(
        "rule", "Größe\n\n## 単位\n```\ncode", "--category", "rules", "--about", "README"
    )
    before.remember("fact")
    before.run("nxs", "sync")
    before.commit()
    records = before.json("nxm", "export")

    exported = after.run("nxm", "export", "--json")
    assert (narrowed(json.loads(exported.stdout), records), exported.stderr) == (records, "")
    assert after.run("nxm", "doc").stdout == before.doc
    assert after.json("nxm", "doc", "--check")["status"] == "in_sync"
    assert after.json("nxm", "doc", "--check", "--staged")["status"] == "in_sync"
    assert after.json("nxm", "stale", "--check") == []
    assert_healthy(after)
    assert after.json("nxs", "init")["store"] == "existing"
    assert after.git("status", "--porcelain") == ""

    # Without the branch on the remote, only the config says where the log goes.
    team.remote.git("update-ref", "-d", "refs/heads/nxs/log")
    assert after.json("nxs", "sync")["ref"] == "refs/heads/nxs/log"
    after.commit(README="changed\n")
    assert [stale["key"] for stale in after.json("nxm", "stale", "--check", code=1)] == ["rule"]


def test_the_two_versions_take_turns_on_one_clone_and_its_cache(before, after):
    keys = []
    for writer, reader in ((before, after), (after, before)):
        keys.append(key := f"k{len(keys)}")
        writer.remember(key)
        writer.run("nxf", "create", "--title", key)
        writer.run("nxc", "send", key)
        found = reader.run("nxm", "search", "text", "--json")
        assert (sorted(hit["key"] for hit in json.loads(found.stdout)), found.stderr) == (keys, "")
        status = reader.json("nxs", "status")
        assert status["memories"] == status["items"]["open"] == status["threads"] == len(keys)
        assert (status["document"], status["conflicts"], status["skipped"]) == ("in_sync", 0, [])
    assert_healthy(before)
    assert_healthy(after)


def test_its_hooks_commit_merge_and_push_with_todays_code(before, after, team):
    before.write(".nxs/config.toml", ON_COMMIT)
    before.run("nxs", "hooks", "install", "--sync")
    before.commit()
    status = after.json("nxs", "hooks", "status")
    assert all(status[name] for name in ("installed", "sync", "merge_driver", "refspec"))
    active = {hook["name"] for hook in status["hooks"] if hook["active"]}
    assert active >= {"pre-commit", "post-commit", "pre-push"}
    # The scripts fall back on the program that installed them, which an upgrade replaces.
    after.git("config", "nxs.program", after.version.scripts / "nxs")

    after.git("branch", "side")
    after.remember("one")
    assert "text of one" not in after.doc
    after.git("commit", "-q", "--allow-empty", "-m", "the hook adds the document")
    assert "text of one" in after.git("show", f"HEAD:{DOC}")

    after.git("switch", "-q", "side")
    after.remember("one", "edited")
    after.run("nxm", "doc", "--write")
    after.commit()
    after.git("switch", "-q", "main")
    after.git("merge", "-q", "--no-edit", "side")
    assert "edited" in after.doc
    assert after.json("nxm", "doc", "--check", "--staged")["status"] == "in_sync"

    after.git("push", "-q")
    assert team.remote.tip == after.tip
    assert_healthy(after)
    after.run("nxs", "hooks", "uninstall")
    assert [path for path in (after / ".git/hooks").iterdir() if path.suffix != ".sample"] == []


def test_its_checking_hook_blocks_drift_with_todays_code(before, after):
    before.remember("k")
    before.run("nxs", "hooks", "install", "--check")
    after.git("config", "nxs.program", after.version.scripts / "nxs")
    assert after.json("nxs", "hooks", "status")["check"]
    head = after.commit()
    after.write(DOC, after.doc.replace("text of k", "edited by hand"))
    assert DOC in after.run("git", "commit", "-qam", "drift", code=1).stderr
    assert after.git("rev-parse", "HEAD") == head


def test_its_host_set_up_primes_and_can_be_removed(before, after):
    before.write(".nxs/config.toml", ON_COMMIT)
    before.commit()
    for host in HOOK_FILES:
        before.run("nxs", "setup", host, "--mcp")
    # The document, on which the lines fall back, does not have this one.
    after.remember("fresh")
    assert "about fresh" not in after.doc

    for host, file in HOOK_FILES.items():
        steps = after.json("nxs", "setup", host, "--check", "--mcp", code=1)["steps"]
        assert [step["what"] for step in steps if step["status"] == "outdated"] == ["instructions"]
        settings = json.loads((after / file).read_text())
        (line,) = (value for path, value in places(settings["hooks"]) if path.endswith(".command"))
        printed = after.run("sh", "-c", line).stdout
        if host == "cursor":
            printed = json.loads(printed)["additional_context"]
        elif host == "gemini":
            printed = json.loads(printed)["hookSpecificOutput"]["additionalContext"]
        assert "about fresh" in printed, host

    for host in HOOK_FILES:
        after.run("nxs", "setup", host, "--remove")
    assert after.git("status", "--porcelain") == ""
