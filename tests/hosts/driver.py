"""Runs a real host against the mock, in the test's own HOME and environment."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.hosts.steps import Subagent
from tests.hosts.wire import Call


class Session(NamedTuple):
    prompt: str
    requests: list
    output: str

    def texts(self, prompt=None):
        """What reached the model in each request of the session, or of the subagent so prompted.

        The first precedes the steps. Each later one follows a tool call, and repeats the history.
        """
        return [sent.text for sent in self.requests if sent.prompt == (prompt or self.prompt)]


class Driver:
    """A subclass gives `name`, `package`, `prepare`, `environment`, `arguments` and `calls`."""

    def __init__(self, prefix, model, home):
        self.program = Path(prefix) / "node_modules/.bin" / self.name
        self.model = model
        self.home = home

    def run(self, clone, prompt, steps=(), *, resume=False, cwd="."):
        """One turn, which ends after the steps. `resume` adds it to the latest conversation.

        A step may also be a `Call` of one of the host's own tools.
        """
        self.prepare(clone)
        self._script(clone, prompt, steps)
        earlier = len(self.model.requests)
        done = subprocess.run(
            [self.program, *self.arguments(prompt, resume)],
            cwd=clone / cwd,
            env=self.full_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout
        assert not any(self.model.scripts.values()), f"steps were left over:\n{done.stdout}"
        return Session(prompt, self.model.requests[earlier:], done.stdout)

    def full_environment(self):
        # Codex does not install its helper programs in a HOME that is inside TMPDIR.
        scratch = self.home / "tmp"
        scratch.mkdir(exist_ok=True)
        kept = {name: os.environ[name] for name in ("PATH", "LC_CTYPE", "GIT_CONFIG_NOSYSTEM")}
        proxies = {"http_proxy": self.model.url, "https_proxy": self.model.url}
        proxies["no_proxy"] = "127.0.0.1"
        return {
            **kept,
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            "HOME": str(self.home),
            "TMPDIR": str(scratch),
            **self.environment(),
        }

    def save(self, name, settings):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings if isinstance(settings, str) else json.dumps(settings))

    def _script(self, clone, prompt, steps):
        script = self.model.scripts[prompt] = []
        for step in steps:
            if isinstance(step, Subagent):
                self._script(clone, step.prompt, step.steps)
            script += [step] if isinstance(step, Call) else self.calls(clone, step)
