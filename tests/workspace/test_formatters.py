"""A formatter must neither freeze the document nor reach the stored texts."""

import json

import pytest

from gitstore.hosts.setup import api as setup
from gitstore.hosts.setup.catalog import HOSTS
from tests.githooks.test_hook_managers import needs_npm
from tests.repos import DOC, installer_env, sync_all

BAIT = "Exports live in __all__:\n* sort them\n* keep them short\n\n3. first\n3. second"


def like_markdownlint(text):
    return (
        text.replace("__all__:\n", "**all**:\n\n").replace("\n* ", "\n- ").replace("3. s", "4. s")
    )


def like_prettier(text):
    return like_markdownlint(text).replace("-->\n", "-->\n\n", 1).replace("short", "SHORT")


def assert_unharmed(team, alice):
    """Alice has committed a reformatted document."""
    alice.git("push", "-q")
    alice.ws.sync()
    bob = team.clone("bob")
    assert bob.ws.init().found == []
    bob.git("checkout", "--", DOC)
    found = bob.ws.memory.document.check()
    assert (found.status, "formatter" in found.remedy) == ("edited", True)
    assert "nxm import" not in found.remedy + "".join(bob.warnings)
    receipt = bob.ws.memory.import_from(DOC)
    assert (receipt.keys, "formatter" in receipt.skipped[0].reason) == ([], True)
    bob.remember("more")
    assert bob.doc == bob.ws.memory.document.text()
    assert bob.bodies()["bait"] == BAIT
    return bob


@pytest.mark.parametrize("formatter", [like_prettier, like_markdownlint])
def test_a_reformatted_document_keeps_updating_and_changes_no_text(team, repo, formatter):
    repo.remember("bait", BAIT)
    repo.commit(**{DOC: formatter(repo.doc)})
    bob = assert_unharmed(team, repo)
    bob.ws.hooks.install()
    bob.commit()
    repo.remember("other")
    repo.commit(**{DOC: formatter(repo.doc)})
    sync_all(repo, bob)
    repo.git("push", "-q")
    bob.git("pull", "-q", "--no-rebase", "--autostash")
    assert bob.git("show", f"HEAD:{DOC}") + "\n" == bob.ws.memory.document.text()


def test_a_reformatted_document_is_not_offered_to_an_empty_store(team, repo):
    repo.remember("bait", BAIT)
    repo.commit(**{DOC: like_prettier(repo.doc)})
    repo.git("push", "-q")
    bob = team.clone("bob")
    assert bob.ws.memory.document.check().status == "edited"
    assert bob.ws.init().found == []


@pytest.mark.parametrize(
    ("name", "text", "ignore_file"),
    [
        (".prettierrc.yaml", "semi: false", ".prettierignore"),
        ("package.json", '{"devDependencies": {"prettier": "3"}}', ".prettierignore"),
        (".prettierignore", "dist\r\nbuild", ".prettierignore"),
        (".markdownlint.json", "{}", ".markdownlintignore"),
    ],
)
def test_doctor_and_init_see_to_the_ignore_entry(repo, name, text, ignore_file):
    def warned():
        return [f.detail for f in repo.ws.doctor().findings if f.check == "formatters"]

    assert warned() == []
    repo.write(name, text)
    assert ignore_file in warned()[0]
    assert ignore_file in repo.ws.doctor(repair=True).repaired[-1]
    written = (repo / ignore_file).read_bytes()
    assert (DOC.encode() in written.splitlines(), warned()) == (True, [])
    (repo / ignore_file).unlink()
    repo.write(name, text)
    assert ignore_file in repo.ws.init().advice[0]
    assert (repo.ws.init().advice, (repo / ignore_file).read_bytes()) == ([], written)


def test_an_ignore_pattern_of_the_users_own_is_enough(repo):
    repo.write(".prettierignore", "*.md\n.nxs\n")
    assert repo.ws.init().advice == []


@pytest.mark.parametrize("target", ["../outside", ".git/description", "folder"])
def test_an_ignore_file_that_came_as_a_symlink_leads_no_write_astray(repo, target):
    repo.write("folder/file", "")
    for name in ("../outside", ".git/description"):
        (repo / name).write_text("mine\n")
    (repo / ".prettierignore").symlink_to(target)
    (advice,) = repo.ws.init().advice
    assert "Prettier would rewrite" in advice
    assert "--repair" not in advice
    repo.ws.doctor(repair=True)
    assert (repo / "../outside").read_text() == (repo / ".git/description").read_text() == "mine\n"


def test_setup_passes_on_a_rewrapped_block(repo):
    setup.install(repo.ws.log.repo, "claude")
    text = (repo / "AGENTS.md").read_text()
    repo.write("AGENTS.md", text.replace("-->\n", "-->\n\n").replace(" the ", "\nthe "))
    assert setup.check(repo.ws.log.repo, "claude").ok
    repo.write("AGENTS.md", text.replace("nxs prime", "nxs other"))
    assert not setup.check(repo.ws.log.repo, "claude").ok


@needs_npm
@pytest.mark.parametrize(
    ("package", "command"),
    [
        ("prettier", ["prettier", "--write", "--prose-wrap", "always", "."]),
        ("markdownlint-cli", ["markdownlint", "--fix", "*.md"]),
    ],
)
def test_with_the_real_formatter(team, repo, package, command):
    repo.remember("bait", BAIT)
    for host in HOSTS:
        setup.install(repo.ws.log.repo, host, mcp=True)
    repo.write(".gitignore", "node_modules\n")
    repo.write("package.json", json.dumps({"private": True}))
    repo.run("npm", "install", "--save-dev", package, env=installer_env())
    repo.run("npx", *command, code=None)
    assert repo.doc != repo.ws.memory.document.text()
    assert all(setup.check(repo.ws.log.repo, host, mcp=True).ok for host in HOSTS)
    repo.commit()
    assert_unharmed(team, repo)
    repo.ws.doctor(repair=True)
    repo.run("npx", *command, code=None)
    assert repo.ws.memory.document.check().status == "in_sync"
