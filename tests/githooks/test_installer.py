import pytest

from gitstore import NxsError
from tests.githooks.hooked import assert_in_step, share
from tests.repos import Clone


def snapshot(*folders):
    """Every file's bytes and mode, apart from what git and the store keep changing."""
    moving = {"objects", "refs", "logs", "nxs", "reftable"}
    return {
        path: path.is_dir() or (path.is_symlink(), path.read_bytes(), path.stat().st_mode)
        for folder in folders
        for path in folder.rglob("*")
        if not moving & set(path.relative_to(folder).parts)
    }


def test_installing_twice_changes_nothing_and_uninstalling_restores_every_byte(repo):
    repo.hook(".git/hooks/pre-commit", "true")
    repo.hook("push.sh", "true")
    (repo / ".git/hooks/pre-push").symlink_to("../../push.sh")
    repo.write(".git/info/attributes", "*.bin binary")
    before = snapshot(repo.path)
    assert all(hook["active"] for hook in repo.json("nxs", "hooks", "install", "--sync")["hooks"])
    installed = snapshot(repo.path)
    repo.run("nxs", "hooks", "install", "--sync")
    assert snapshot(repo.path) == installed
    hooks = "pre-commit post-commit pre-push post-merge post-rewrite".split()
    assert repo.json("nxs", "status")["hooks"] == hooks
    repo.run("nxs", "hooks", "uninstall")
    assert snapshot(repo.path) == before
    assert "active" not in repo.run("nxs", "hooks", "status").stdout


def test_uninstalling_leaves_a_setting_from_another_config_file_alone(repo):
    repo.write(".git/mine", "[nxs]\n\tsync = false\n")
    repo.git("config", "include.path", "mine")
    repo.ws.hooks.install()
    for _ in range(2):
        assert not repo.ws.hooks.uninstall().installed


def test_existing_hooks_keep_their_name_neighbours_arguments_stdin_and_veto(team, repo):
    repo.write(".git/hooks/library.sh", 'say() { echo "$@" >> ../said; }')
    script = (
        '. "$(dirname "$0")/library.sh"; say "${0##*/}" "$1"; cat >> ../said; test ! -e ../veto'
    )
    share(repo)
    repo.ws.hooks.uninstall()
    for name in ("pre-commit", "pre-push"):
        repo.hook(f".git/hooks/{name}", script)
    repo.ws.hooks.install(sync=True)
    repo.remember("k")
    head = repo.commit()
    repo.git("push", "-q")
    said = (team.root / "said").read_text()
    assert said.startswith(f"pre-commit \npre-push origin\nrefs/heads/main {head} refs/heads/main")
    assert said.count("\n") == 3
    assert team.remote.tip == repo.tip
    (team.root / "veto").touch()
    repo.git("commit", "--allow-empty", "-m", "x", code=1)
    repo.git("push", "origin", "main:other", code=1)


def test_a_hook_written_over_ours_is_never_lost(repo):
    repo.hook(".git/hooks/pre-commit", "echo first")
    repo.ws.hooks.install()
    repo.hook(".git/hooks/pre-commit", "echo second")
    assert not repo.ws.hooks.status().hooks[0].active
    with pytest.raises(NxsError, match="has been replaced"):
        repo.ws.hooks.install()
    repo.ws.hooks.uninstall()
    assert "second" in (repo / ".git/hooks/pre-commit").read_text()
    assert "first" in (repo / ".git/hooks.before-nxs/pre-commit").read_text()


def test_lines_appended_to_our_hook_run_and_are_kept(repo):
    repo.ws.hooks.install()
    hook = repo / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text() + "exit 7\n")
    repo.ws.hooks.install()
    repo.git("commit", "--allow-empty", "-m", "x", code=1)
    repo.ws.hooks.uninstall()
    assert hook.read_text() == "#!/bin/sh\nexit 7\n"


def test_a_shared_hooks_folder_is_never_written(repo, home):
    shared = Clone(home).hook("hooks/pre-commit", "true")
    repo.git("config", "--global", "core.hooksPath", shared.parent)
    before = snapshot(home)
    hook = share(repo, "commit").ws.hooks.status().hooks[0]
    assert (snapshot(home), hook.active, hook.path) == (before, False, str(shared))
    assert repo.git("config", "core.hooksPath") == str(shared.parent)
    refused = repo.run("nxs", "hooks", "install", "--sync", code=1)
    assert "none of the hooks" in refused.stderr and "nxs-hooks/run" in refused.stdout
    Clone(home).hook("hooks/pre-commit", hook.advice.splitlines()[-1])
    assert repo.ws.hooks.status().hooks[0].active
    repo.remember("k")
    repo.commit()
    assert_in_step(repo, "k")


def test_a_tracked_hooks_folder_gets_a_marked_line(repo):
    repo.hook(".githooks/pre-commit", "test ! -e ../veto && true")
    repo.git("config", "core.hooksPath", ".githooks")
    before = snapshot(repo / ".githooks")
    share(repo, "commit")
    repo.remember("k")
    repo.commit()
    assert_in_step(repo, "k")
    repo.write("../veto", "")
    repo.git("commit", "--allow-empty", "-m", "x", code=1)
    repo.ws.hooks.uninstall()
    assert snapshot(repo / ".githooks") == before


def test_the_marked_line_goes_below_a_shebang_that_lacks_its_newline(repo):
    hook = repo.hook(".githooks/pre-commit", "")
    hook.write_bytes(b"#!/bin/sh")
    repo.git("config", "core.hooksPath", ".githooks")
    share(repo, "commit")
    assert hook.read_bytes().startswith(b"#!/bin/sh\n")
    repo.remember("k")
    repo.commit()
    assert_in_step(repo, "k")
    repo.ws.hooks.uninstall()
    assert hook.read_bytes() == b"#!/bin/sh\n"


def test_install_mends_the_refspecs_of_a_renamed_remote(hooked):
    hooked.git("remote", "rename", "origin", "hub")
    assert [f.check for f in hooked.ws.doctor().findings if f.level == "warning"] == ["refspecs"]
    assert hooked.ws.hooks.install().refspec
    assert "origin" not in hooked.git("config", "--get-all", "remote.hub.fetch")
