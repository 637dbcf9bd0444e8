"""A team's week of pull requests, with the workflows that the manual gives."""

import itertools
import json
import re
import shutil

import pytest
import yaml

from tests.memory.review.forges import BareForge, Gitea
from tests.repos import DOC, OUTER_ENV, PROJECT, Clone

WORKFLOWS = re.findall(r"(?ms)^```yaml\n(.*?)^```$", (PROJECT / "docs/team.md").read_text())
STEPS = {
    step.get("name"): step.get("run")
    for workflow in WORKFLOWS
    for job in yaml.safe_load(workflow)["jobs"].values()
    for step in job["steps"]
}
STYLES = ("merge", "squash", "rebase")


@pytest.fixture(params=["bare", "gitea"])
def week(request, team):
    if request.param == "bare":
        return Week(team.root, BareForge(team), pull_requests=3)
    if "NXS_TEST_GITEA" not in OUTER_ENV:
        pytest.skip("set NXS_TEST_GITEA to the gitea program")
    forge = Gitea(team, OUTER_ENV["NXS_TEST_GITEA"])
    request.addfinalizer(forge.close)
    forge.start()
    return Week(team.root, forge, pull_requests=9)


class Week:
    def __init__(self, root, forge, pull_requests):
        self.root, self.forge, self.pull_requests = root, forge, pull_requests
        self._jobs = itertools.count()

    def clone(self, name, *flags, url=None):
        source = url or self.forge.url
        Clone(self.root).git("clone", "-q", "-c", f"user.name={name}", *flags, source, name)
        return Clone(self.root / name)

    def job(self, step, *flags, branch=None, code=0):
        """A step of the manual's workflows, in a fresh checkout; for `branch`, of its merge."""
        ci = self.clone(f"job-{next(self._jobs)}", *flags)
        if branch:
            ci.git("checkout", "-q", "--detach")
            ci.git("merge", "-q", "--no-ff", "-m", "merge", f"origin/{branch}")
        env = {"GITHUB_BASE_REF": "main" if branch else "", "RUNNER_TEMP": str(self.root)}
        return ci.run("bash", "-ec", STEPS[step], env=env, code=code).stdout

    def publish(self):
        self.job("Publish", "--depth=1")
        return json.loads((self.root / "proposal.json").read_text())

    def propose(self, clone, branch, **files):
        clone.commit(branch, **files)
        clone.git("push", "-q", "origin", branch)
        touched = clone.git("diff", "--name-only", f"origin/main...{branch}").split("\n")
        assert not {DOC, ".nxs/approved.json"} & set(touched)


def back_to_main(clone):
    clone.git("switch", "-q", "main")
    clone.git("pull", "-q", "--ff-only", "--prune")
    assert clone.git("status", "--porcelain") == ""


def set_up(week):
    alice = week.clone("alice")
    alice.git("switch", "-qc", "use-nxs")
    alice.run("nxs", "init", "--review")
    alice.ws.hooks.install(sync=True)
    alice.commit("Use nxs")
    assert "protected" in alice.run("git", "push", "origin", "HEAD:main", code=1).stderr
    alice.git("push", "-q", "origin", "use-nxs")
    week.forge.merge("use-nxs", "merge")
    back_to_main(alice)
    others = [week.clone(name).init() for name in ("bob", "carol")]
    for clone in others:
        clone.ws.hooks.install(sync=True)
    return [alice, *others]


def test_nothing_stops_and_the_document_ends_complete(week):
    alice, bob, carol = people = set_up(week)
    keys = set()
    for first in range(0, week.pull_requests, 3):
        branches = [f"topic-{first + n}" for n in range(3)]
        for clone, branch in zip(people, branches, strict=True):
            clone.git("switch", "-qc", branch)
            clone.write(f"{branch}.py", "first\n")
            clone.remember(branch, about=f"{branch}.py")
            clone.git("stash", "-qu")
            back_to_main(clone)
            clone.git("switch", "-q", branch)
            clone.git("stash", "pop", "-q")
            week.propose(clone, branch)
        keys |= set(branches)
        assert "nothing is stale" in week.job("Check", "--depth=1")
        for clone, branch, style in zip(people, branches, STYLES, strict=True):
            week.forge.merge(branch, style)
            back_to_main(clone)
        assert set(alice.bodies()) == keys - set(branches[1:])
        assert week.publish()["keys"] == branches
        week.job("Check", branch="nxs/document")
        week.forge.merge("nxs/document", STYLES[first // 3])

    # The tenth pull request comes from a work tree, and changes a tied file.
    back_to_main(bob)
    bob.git("worktree", "add", "-q", "-b", "fix", "../fix")
    fix = Clone(week.root / "fix")
    week.propose(fix, "fix", **{"topic-0.py": "second\n"})
    assert "topic-0.py has changed" in week.job("Check", branch="fix", code=1)
    fix.ws.memory.confirm("topic-0")
    fix.ws.sync()
    assert week.publish()["keys"] == ["topic-0"]
    week.job("Check", branch="fix")
    week.forge.merge("fix", "squash")
    week.job("Check")
    week.forge.merge("nxs/document", "merge")

    back_to_main(carol)
    carol.git("bisect", "start", "main", carol.git("rev-list", "--max-parents=0", "main"))
    carol.remember("found-by-bisecting")
    carol.git("bisect", "run", "test", "!", "-f", "topic-1.py")
    assert "topic-1.py" in carol.git("diff", "--name-only", "bisect/bad~", "bisect/bad")
    carol.git("bisect", "reset")
    carol.git("push", "-q")
    keys.add("found-by-bisecting")
    week.publish()
    week.forge.merge("nxs/document", "rebase")

    contributor = week.clone("contributor", url=week.forge.fork()).init()
    for clone in (*people, contributor):
        back_to_main(clone)
        assert set(clone.bodies()) == keys
    assert alice.ws.publish().commit is None
    assert alice.doc == alice.ws.memory.document.text()
    assert "nothing is stale" in week.job("Check")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflows_pass_actionlint(repo):
    own = [path.read_text() for path in PROJECT.glob(".github/workflows/*")]
    assert len(WORKFLOWS) == 2
    for workflow in (*WORKFLOWS, *own):
        repo.run("actionlint", "-", stdin=workflow)
