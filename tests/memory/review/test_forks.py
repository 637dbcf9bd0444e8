"""A fork on a forge has the branches, and none of our refs."""

import pytest

from tests.repos import Clone


@pytest.fixture
def fork(team, repo):
    repo.remember("rule", category="rules")
    repo.commit()
    repo.git("push", "-q")
    repo.ws.sync()
    here = Clone(team.root)
    here.git("clone", "-q", "--bare", team.remote.path, "fork.git")
    here.git("clone", "-q", "fork.git", "contributor")
    return Clone(team.root / "contributor")


def test_init_joins_upstream(team, fork):
    fork.git("remote", "add", "upstream", team.remote.path)
    report = fork.ws.init()
    assert (report.store, report.remote, report.advice) == ("joined", "upstream", [])
    assert set(fork.bodies()) == {"rule"}


def test_without_upstream_prime_serves_the_documents_index_and_says_why(team, fork):
    assert "git remote add upstream" in fork.run("nxs", "init").stdout
    fork.remember("own")
    primed = fork.ws.prime()
    assert [line["key"] for line in primed.memories] == ["own", "rule"]
    assert "lacks the team's log" in primed.text
    assert len(fork.ws.prime(budget=256).text.encode()) <= 256

    fork.git("remote", "add", "upstream", team.remote.path)
    assert "lacks" not in fork.init().ws.prime().text
