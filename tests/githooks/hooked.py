from tests.repos import DOC


def share(clone, mode="write", **install):
    """Install the hooks, and push a first commit that has the config and the document."""
    clone.write(".nxs/config.toml", f'[document]\nupdate = "{mode}"\n')
    clone.commit("use nxs")
    clone.git("push", "-q")
    clone.ws.sync()
    clone.git("remote", "set-head", "origin", "main")
    clone.ws.hooks.install(**install)
    return clone


def assert_in_step(clone, *keys):
    """The commit holds the document with these keys, and `git status` is empty."""
    assert clone.git("status", "--porcelain") == ""
    committed = clone.git("show", f"HEAD:{DOC}") + "\n"
    assert committed == clone.ws.memory.document.text()
    assert {line.split("**")[1] for line in committed.split("\n") if line[:4] == "- **"} == {*keys}
