"""Runs the lines that `nxs setup` has written, with the payloads that hosts really send."""

import json
from pathlib import Path

PAYLOADS = {
    path.stem: json.loads(path.read_text())
    for path in sorted((Path(__file__).parent / "payloads").glob("*.json"))
}
# Whose settings each sender runs.
SET_UP_AS = {"copilot-claude": "claude", "vscode": "copilot"}
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/nxs.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
_KINDS = {
    "start": ("start", "resume", "compact", "clear"),
    "subagent": ("subagent",),
    "prompt": ("prompt", "prompt_headless", "subagent_prompt", "notification"),
    "compacting": ("before_compact", "before_request"),
}


class Agent:
    """One conversation of `sender`, in a project that is set up for `host`."""

    def __init__(self, clone, sender, host=None, env=None):
        self.clone, self.sender, self.env = clone, sender, env
        self.host = host or SET_UP_AS.get(sender, sender)

    def lines(self):
        hooks = json.loads((self.clone / FILES[self.host]).read_text())["hooks"]
        entries = [entry for (entry,) in hooks.values()]
        return [entry.get("hooks", [entry])[0]["command"] for entry in entries]

    def line(self, kind):
        (line,) = [line for line in self.lines() if f"nxs-hook {self.host} {kind} " in line]
        return line

    def __call__(self, scenario, path="src/export.py", **fields):
        """What reaches the model."""
        kind = next((kind for kind in _KINDS if scenario in _KINDS[kind]), "file")
        return self._read(self.reply(kind, scenario, path, **fields))

    def reply(self, kind, scenario, path="src/export.py", **fields):
        """What the hook of that kind prints for the payload of a scenario."""
        payload = json.dumps(PAYLOADS[self.sender][scenario] | fields)
        payload = payload.replace("src/export.py", path).replace("/project", str(self.clone.path))
        done = self.clone.run("sh", "-c", self.line(kind), stdin=payload, env=self.env)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def shell(self, line, output="", kind="file", **arguments):
        """What reaches the model after a command."""
        fields = self._calling(command=line, **arguments) | {"tool_response": output}
        return self._read(self.reply(kind, "shell", **fields))

    def stopped(self, scenario="shell", path="src/export.py", **arguments):
        """The reason that the model gets if the call is refused."""
        output = self.reply("tool", scenario, path, **self._calling(**arguments))
        if self.sender == "cursor":
            return output["agent_message"] if output.get("permission") == "deny" else ""
        if self.sender == "gemini":
            return output["reason"] if output.get("decision") == "deny" else ""
        if not self.sender.startswith("copilot"):
            output = output.get("hookSpecificOutput", {})
        assert output.get("permissionDecision") != "allow"
        return output["permissionDecisionReason"] if output.get("permissionDecision") else ""

    def _calling(self, **arguments):
        return (
            {"toolArgs" if self.sender == "copilot" else "tool_input": arguments}
            if arguments
            else {}
        )

    def _read(self, output):
        if not output.keys() - {"continue"}:
            return ""
        if self.sender == "cursor":
            return output["additional_context"]
        if self.sender.startswith("copilot"):
            return output["additionalContext"]
        if self.sender == "codex":
            assert output.keys() <= {"hookSpecificOutput", "systemMessage"}
        return output["hookSpecificOutput"]["additionalContext"]
