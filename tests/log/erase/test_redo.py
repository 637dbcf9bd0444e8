"""A host that checks emails or signatures, played by hooks in the bare remote."""

import shutil

import pytest

from gitstore import NxsError
from tests.log.erase.traces import leak, subjects, traces, troubles

EACH_NEW_COMMIT = """while read old new ref; do
for commit in $(git rev-list $new --not --all); do %s || { echo '%s'; exit 1; }; done
done"""
BRANCH = "refs/heads/nxs/log"


def test_a_wrong_email_is_mended_by_a_redo_that_leaves_pushed_commits_alone(team, repo):
    check = "! git show -s --format='%ae %ce' $commit | grep -q laptop"
    team.remote.hook("hooks/pre-receive", EACH_NEW_COMMIT % (check, "invalid email address"))
    repo.ws.sync()
    bob = team.member("bob", "-c", "user.email=bob@laptop")
    bob.remember("first")
    repo.remember("alices")
    repo.ws.sync()
    with pytest.raises(NxsError, match=r"user\.email.*`nxs sync --redo`"):
        bob.ws.sync()
    history = bob.ws.memory.history("first")
    bob.git("config", "user.email", "bob@example.com")

    done = bob.run("nxs", "sync", "--redo")

    assert (done.stdout, done.stderr) == ("synced with origin: received 0 ops, sent 1\n", "")
    team.remote.git("merge-base", "--is-ancestor", repo.tip, "refs/nxs/log")
    assert "first" in team.remote.git("notes", "--ref=nxs", "show", "main")
    assert (bob.ws.memory.history("first"), troubles(bob)) == (history, [])
    with pytest.raises(NxsError, match="--pull"):
        bob.ws.sync(push=False, redo=True)


@pytest.fixture
def signer(team, home):
    """A clone with a key, whose log travels as a branch to a host that wants signatures."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("signing needs ssh-keygen")
    clone = team.clone("alice", "-c", "gpg.format=ssh", "-c", f"user.signingKey={home}/key")
    clone.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key")
    (home / "signers").write_text(f"alice@example.com {(home / 'key.pub').read_text()}")
    check = f"git -c gpg.ssh.allowedSignersFile={home}/signers verify-commit $commit 2>/dev/null"
    refusal = "Commits must have verified signatures."
    team.remote.hook("hooks/pre-receive", EACH_NEW_COMMIT % (check, refusal))
    return clone.init(sync_ref="branch")


def test_commits_are_signed_when_they_are_pushed_and_so_is_a_new_generation(team, signer, home):
    leak(signer)
    with pytest.raises(NxsError, match=r"commit\.gpgSign.*`nxs sync --redo`"):
        signer.ws.sync()
    signer.git("config", "commit.gpgSign", "true")
    (home / "key").rename(home / "away")
    signer.remember("without-a-key")
    with pytest.raises(NxsError, match="cannot sign"):
        signer.ws.sync()
    (home / "away").rename(home / "key")
    assert signer.ws.sync().sent == 2
    bob = team.member("bob")

    signer.ws.erase("db", everywhere=True)

    assert traces(team.remote) == traces(signer) == []
    assert bob.ws.sync().sent == 0
    assert bob.tip == signer.tip == team.remote.git("rev-parse", BRANCH)


def test_a_write_does_not_wait_while_git_signs(team, signer, home):
    write = "nxm remember text --key meanwhile --introduction line >&2"
    once = f'mkdir {home}/once 2>/dev/null && {{ timeout 20 {write} || exit 1; }}\nssh-keygen "$@"'
    signer.git("config", "gpg.ssh.program", signer.hook(".git/slow-signer", once))
    signer.git("config", "commit.gpgSign", "true")
    signer.remember("first")
    assert (signer.ws.sync().sent, signer.ws.sync().sent) == (1, 1)
    assert signer.bodies().keys() == {"first", "meanwhile"} and len(subjects(signer)) == 3
    assert signer.tip == team.remote.git("rev-parse", BRANCH)
