"""Each host's settings, command line and tools. Trust is given in HOME, as a user's answer is."""

import json
import re
import subprocess

from tests.hosts.driver import Driver
from tests.hosts.steps import Edit, Mcp, Read, Shell, Subagent, Write
from tests.hosts.wire import Call


class Claude(Driver):
    name, package = "claude", "@anthropic-ai/claude-code"
    allowed = ("Bash", "Read", "Edit", "Write", "Agent", "mcp__nxs")

    def prepare(self, clone):
        projects = {str(clone.path): {"hasTrustDialogAccepted": True}}
        self.save(".claude.json", {"hasCompletedOnboarding": True, "projects": projects})
        permissions = {"allow": self.allowed, "defaultMode": "default"}
        settings = {"permissions": permissions, "enableAllProjectMcpServers": True}
        self.save(".claude/settings.json", settings)

    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def arguments(self, prompt, resume):
        return ["-p", prompt, *(["--continue"] if resume else [])]

    def calls(self, clone, step):
        match step:
            case Read(path):
                return [Call("Read", {"file_path": str(clone / path)})]
            case Edit(path, old, new):
                change = {"old_string": old, "new_string": new}
                return [Call("Edit", {"file_path": str(clone / path), **change})]
            case Write(path, text):
                return [Call("Write", {"file_path": str(clone / path), "content": text})]
            case Shell(command):
                return [Call("Bash", {"command": command})]
            case Mcp(tool, arguments, server):
                return [Call(f"mcp__{server}__{tool}", arguments)]
            case Subagent(prompt):
                kind = {"subagent_type": "general-purpose", "run_in_background": False}
                return [Call("Agent", {"description": "Look", "prompt": prompt, **kind})]


class Codex(Driver):
    name, package = "codex", "@openai/codex"

    def prepare(self, clone):
        config = f"""
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.mock = {{ name = "mock", base_url = "{self.model.url}/v1" }}
projects.{json.dumps(str(clone.path))}.trust_level = "trusted"
"""
        servers = clone / ".codex/config.toml"
        if servers.exists() and "[mcp_servers.nxs]" in servers.read_text():
            # Otherwise Codex does not wait for the server, and the mock is quicker than its start.
            config += "mcp_servers.nxs.required = true\n"
        self.save(".codex/config.toml", config)
        for hook in self._hooks(clone):
            key, digest = json.dumps(hook["key"]), json.dumps(hook["currentHash"])
            config += f"hooks.state.{key}.trusted_hash = {digest}\n"
        self.save(".codex/config.toml", config)

    def _hooks(self, clone):
        """Codex trusts a hook by a hash, which its app server tells."""
        client = {"clientInfo": {"name": "tests", "version": "1"}}
        messages = (
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(clone.path)]}},
        )
        with subprocess.Popen(
            [self.program, "app-server"],
            cwd=clone.path,
            env=self.full_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
        return reply["result"]["data"][0]["hooks"]

    def environment(self):
        return {}

    def arguments(self, prompt, resume):
        return ["exec", *(["resume", "--last"] if resume else []), prompt]

    def calls(self, clone, step):
        match step:
            case Read(path):
                return self.calls(clone, Shell(f"sed -n '1,200p' {path}"))
            case Edit(path, old, new):
                return [_patch(f"*** Update File: {path}", "@@", f"-{old}", f"+{new}")]
            case Write(path, text):
                return [_patch(f"*** Add File: {path}", *(f"+{x}" for x in text.splitlines()))]
            case Shell(command):
                # A login shell would replace the PATH that holds the nxs under test.
                return [Call("exec_command", {"cmd": command, "login": False})]
            case Mcp(tool, arguments, server):
                search = Call("tool_search", {"query": tool})
                return [search, Call(tool, arguments, f"mcp__{server}")]
            case Subagent(prompt):
                spawn = Call("spawn_agent", {"message": prompt}, "multi_agent_v1")
                return [spawn, _wait_for_subagent]


def _wait_for_subagent(request):
    agent = re.findall(r'"agent_id":"(.+?)"', request.text)[-1]
    return Call("wait_agent", {"targets": [agent]}, "multi_agent_v1")


def _patch(*lines):
    return Call("apply_patch", "\n".join(("*** Begin Patch", *lines, "*** End Patch\n")))


class Gemini(Driver):
    name, package = "gemini", "@google/gemini-cli"

    def prepare(self, clone):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "model": {"name": "gemini-2.5-pro"},
        }
        self.save(".gemini/settings.json", settings)
        self.save(".gemini/trustedFolders.json", {str(clone.path): "TRUST_FOLDER"})

    def environment(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": "dummy"}

    def arguments(self, prompt, resume):
        return ["--approval-mode=yolo", "-p", prompt, *(["--resume=latest"] if resume else [])]

    def calls(self, clone, step):
        match step:
            case Read(path):
                return [Call("read_file", {"file_path": path})]
            case Edit(path, old, new):
                change = {"instruction": "Change it", "old_string": old, "new_string": new}
                return [Call("replace", {"file_path": path, **change})]
            case Write(path, text):
                return [Call("write_file", {"file_path": path, "content": text})]
            case Shell(command):
                return [Call("run_shell_command", {"command": command})]
            case Mcp(tool, arguments, server):
                return [Call(f"mcp_{server}_{tool}", arguments)]
            case Subagent(prompt):
                return [Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})]


class Copilot(Driver):
    name, package = "copilot", "@github/copilot"

    def prepare(self, clone):
        self.save(".copilot/config.json", {"trustedFolders": [str(clone.path)]})

    def environment(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def arguments(self, prompt, resume):
        return ["--allow-all-tools", "-p", prompt, *(["--continue"] if resume else [])]

    def calls(self, clone, step):
        match step:
            case Read(path):
                return [Call("view", {"path": str(clone / path)})]
            case Edit(path, old, new):
                return [Call("edit", {"path": str(clone / path), "old_str": old, "new_str": new})]
            case Write(path, text):
                return [Call("create", {"path": str(clone / path), "file_text": text})]
            case Shell(command):
                return [Call("bash", {"command": command, "description": "Run it"})]
            case Mcp(tool, arguments, server):
                return [Call(f"{server}-{tool}", arguments)]
            case Subagent(prompt):
                kind = {"agent_type": "explore", "name": "look", "mode": "sync"}
                return [Call("task", {"description": "Look", "prompt": prompt, **kind})]


DRIVERS = {driver.name: driver for driver in (Claude, Codex, Gemini, Copilot)}
