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


def set_up(week, flags):
    alice = week.clone("alice")
    alice.git("switch", "-qc", "use-nxs")
    alice.run("nxs", "setup", *flags)
    alice.commit("Use nxs")
    assert "protected" in alice.run("git", "push", "origin", "HEAD:main", code=1).stderr
    alice.git("push", "-q", "origin", "use-nxs")
    week.forge.merge("use-nxs", "merge")
    back_to_main(alice)
    others = [week.clone(name) for name in ("bob", "carol")]
    for clone in others:
        clone.run("nxs", "setup")
    return [alice, *others]


def three_pull_requests_at_once(week, people, branches):
    for clone, branch in zip(people, branches, strict=True):
        clone.git("switch", "-qc", branch)
        clone.write(f"{branch}.py", "first\n")
        clone.remember(branch, about=f"{branch}.py")
        clone.git("stash", "-qu")
        back_to_main(clone)
        clone.git("switch", "-q", branch)
        clone.git("stash", "pop", "-q")
        week.propose(clone, branch)
    assert "nothing is stale" in week.job("Check", "--depth=1")
    for clone, branch, style in zip(people, branches, STYLES, strict=True):
        week.forge.merge(branch, style)
        back_to_main(clone)


def a_fix_from_a_worktree(week, clone):
    clone.git("worktree", "add", "-q", "-b", "fix", "../fix")
    fix = Clone(week.root / "fix")
    week.propose(fix, "fix", **{"topic-0.py": "second\n"})
    assert "topic-0.py has changed" in week.job("Check", branch="fix", code=1)
    fix.ws.memory.confirm("topic-0")
    week.propose(fix, "fix")
    week.job("Check", branch="fix")
    week.forge.merge("fix", "squash")


def a_rejected_pull_request_and_a_struck_memory(week, clone):
    clone.git("switch", "-qc", "rejected")
    clone.remember("rejected")
    week.propose(clone, "rejected", **{"rejected.py": "1\n"})
    week.forge.reject("rejected")
    back_to_main(clone)
    clone.git("switch", "-qc", "struck")
    clone.remember("struck")
    week.propose(clone, "struck", **{"struck.py": "1\n"})
    reviewer = week.clone("reviewer", "--branch=struck")
    reviewer.git("rm", "-q", "--ignore-unmatch", ".nxs/changes/struck-*")
    week.propose(reviewer, "struck")
    week.forge.merge("struck", "merge")


def a_contribution_from_a_fork(week):
    outsider = week.clone("outsider", url=week.forge.fork())
    outsider.git("remote", "add", "upstream", week.forge.url)
    outsider.run("nxs", "setup")
    outsider.git("switch", "-qc", "from-a-fork")
    outsider.remember("from-a-fork")
    week.propose(outsider, "from-a-fork", **{"fork.py": "1\n"})
    week.forge.merge("from-a-fork", "squash", from_fork=True)
    return outsider


def a_cloud_agent_whose_clone_is_deleted(week):
    cloud = week.clone("cloud", "--depth=1")
    cloud.git("switch", "-qc", "cloud")
    write = ("nxm", "remember", "Learned.", "--key=from-the-cloud", "--introduction=learned")
    cloud.run(*write, env={"CLAUDE_CODE_REMOTE": "true"})
    cloud.commit("cloud", **{"cloud.py": "1\n"})
    cloud.git("push", "-q", "origin", "cloud")
    shutil.rmtree(cloud.path)
    week.forge.merge("cloud", "rebase")


@pytest.mark.parametrize("flags", [[], ["--review"]], ids=["plain", "review"])
def test_nothing_stops_and_each_memory_arrives_with_its_code(week, flags):
    alice, bob, carol = people = set_up(week, flags)
    topics = [f"topic-{n}" for n in range(week.pull_requests)]
    for first in range(0, len(topics), 3):
        three_pull_requests_at_once(week, people, topics[first : first + 3])
    back_to_main(bob)
    a_fix_from_a_worktree(week, bob)
    a_rejected_pull_request_and_a_struck_memory(week, carol)
    a_contribution_from_a_fork(week)
    a_cloud_agent_whose_clone_is_deleted(week)

    # Without review nobody decides on a memory, so those of both pull requests stand.
    keys = {*topics, "from-a-fork", "from-the-cloud", *([] if flags else ["rejected", "struck"])}
    for clone in (alice, bob, week.clone("newcomer")):
        back_to_main(clone)
        assert set(clone.bodies()) == keys
    assert "nothing is stale" in week.job("Check")

    week.publish()
    week.job("Check", branch="nxs/document")
    week.forge.merge("nxs/document", "merge")
    back_to_main(alice)
    assert set(re.findall(r"(?m)^### `(.*)`$", alice.doc)) == set(alice.bodies()) == keys
    assert alice.ws.publish().commit is None


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflows_pass_actionlint(repo):
    own = [path.read_text() for path in PROJECT.glob(".github/workflows/*")]
    assert len(WORKFLOWS) == 2
    for workflow in (*WORKFLOWS, *own):
        repo.run("actionlint", "-", stdin=workflow)
