"""The server as a process, driven over stdio by the SDK's own client."""

import importlib
import json
import os
import shutil
import sys

import anyio
import pytest
from gitstore.commands.mcp import tools

from gitstore import NxsError
from gitstore.base.jsonform import json_form
from tests import warm
from tests.importers.samples import TOKEN
from tests.repos import Clone

BODY = 'Größe "x"\n\u2028\x1b 単'
NOTE = {"text": BODY, "introduction": "a line"}
REMEMBER = ["nxm", "remember", BODY, "--introduction", "a line"]

# How a refusal's remedy differs from the command's.
FLAGS = {"--forbid-": "forbid_", "--on-error": "on_error", "--allow-secret": "allow_secret"}
FLAGS |= {"--path": "paths", "--": "", "`nxf next`": "flow_next"}

# A tool, its arguments, and the command that it mirrors.
MEMORY_CALLS = [
    ("memory_add", NOTE | {"category": "rules"}, [*REMEMBER, "--category", "rules"]),
    (
        "memory_update",
        NOTE | {"key": "k", "scope": "item", "refs": ["b", "a"]},
        [*REMEMBER, "--key", "k", "--scope", "item", "--refs", "b,a"],
    ),
    ("memory_show", {"key": "k"}, ["nxm", "recall", "k"]),
    ("memory_classify", {"key": "k", "refs": ""}, ["nxm", "classify", "k", "--refs", ""]),
    ("memory_reorder", {"keys": ["k"]}, ["nxm", "reorder", "k"]),
    ("memory_list", {"limit": 1, "offset": 1}, ["nxm", "memories", "--limit=1", "--offset=1"]),
    ("memory_search", {"query": "GRÖSSE", "scope": None}, ["nxm", "search", "GRÖSSE"]),
    ("memory_context", {"task": "größe"}, ["nxm", "context", "größe"]),
    ("memory_tidy", {}, ["nxm", "tidy"]),
    ("memory_close", {"key": "k"}, ["nxm", "forget", "k"]),
]
MEMORY_REFUSALS = [
    ("memory_add", {"text": "t"}, ["nxm", "remember", "t"]),
    (
        "memory_update",
        {"key": "k", "text": TOKEN, "introduction": "i"},
        ["nxm", "remember", TOKEN, "--key", "k", "--introduction", "i"],
    ),
    ("memory_context", {}, ["nxm", "context"]),
    ("memory_show", {"key": "k"}, ["nxm", "recall", "k"]),
    ("memory_classify", {"key": "k"}, ["nxm", "classify", "k"]),
    ("memory_reorder", {"keys": ["k", "k"]}, ["nxm", "reorder", "k", "k"]),
    ("memory_list", {"scope": "all"}, ["nxm", "memories", "--scope", "all"]),
    ("memory_search", {"query": "a", "limit": -1}, ["nxm", "search", "a", "--limit=-1"]),
    ("memory_close", {"key": "k"}, ["nxm", "forget", "k"]),
]


@pytest.fixture(scope="module", autouse=True)
def warm_server(start_env):
    with warm.serving(start_env, "gitstore.commands.mcp.server"):
        yield


def sdk():
    """It takes a second to import, which the workers that only collect this file are spared."""
    return importlib.import_module("mcp")


def session(clone, script, mode="legacy"):
    env = {**os.environ, "PATH": warm.with_clients(os.environ["PATH"])}

    async def connected():
        server = sdk().StdioServerParameters(
            command="nxs", args=["mcp", "serve"], cwd=clone.path, env=env
        )
        with anyio.fail_after(200):
            async with sdk().Client(server, mode=mode) as client:
                await script(client)

    anyio.run(connected)


async def call(client, tool, arguments, refused=False):
    result = await client.call_tool(tool, arguments)
    content = result.content[0]
    assert result.is_error == refused, content.text
    return content.text


def test_every_tool_answers_with_the_bytes_of_its_command(project, monkeypatch):
    monkeypatch.setenv("NXS_NOW", "2026-06-20T10:00:00Z")
    item = project.ws.board.create("Add paging").id
    project.remember("cutoff", scope="item", refs=item)
    project.ws.close()
    twin = Clone(shutil.copytree(project.path, project.path.with_name("twin")))
    calls = [
        *MEMORY_CALLS,
        ("flow_next", {}, ["nxf", "next"]),
        ("flow_show", {"id": item[-4:]}, ["nxf", "show", item[-4:]]),
        ("flow_claim", {"id": item}, ["nxf", "claim", item]),
        ("flow_close", {"id": item, "reason": "done"}, ["nxf", "close", item, "--reason", "done"]),
    ]
    refusals = [
        *MEMORY_REFUSALS,
        ("flow_next", {"limit": 0}, ["nxf", "next", "--limit", "0"]),
        ("flow_show", {"id": "no.such"}, ["nxf", "show", "no.such"]),
        ("flow_claim", {"id": item}, ["nxf", "claim", item]),
        ("flow_close", {"id": item}, ["nxf", "close", item]),
        ("flow_create", {}, ["nxf", "create"]),
    ]

    async def script(client):
        for refused, cases in ((False, calls), (True, refusals)):
            for tool, arguments, command in cases:
                printed = twin.run(*command, "--json", code=int(refused)).stdout
                for flag, argument in FLAGS.items():
                    printed = printed.replace(flag, argument)
                assert await call(client, tool, arguments, refused) + "\n" == printed, tool
        fields = {"title": "Née", "priority": "P0", "depends_on": [item]}
        created = await call(client, "flow_create", fields)
        flags = ["--title=Née", "--priority=P0", "--depends-on", item]
        printed = twin.run("nxf", "create", *flags, "--json").stdout
        # Ids are random, and the only bytes that may differ.
        assert (
            printed.replace(json.loads(printed)["id"], json.loads(created)["id"]) == created + "\n"
        )
        listed = {tool.name for tool in (await client.list_tools()).tools}
        assert listed == {"flow_create", *(case[0] for case in calls)}
        assert listed == {"memory_tidy", *(case[0] for case in refusals)}

    session(project, script)
    assert project.doc == twin.doc


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_handshake_carries_the_prime_block_and_small_schemas(project, mode):
    project.remember("paging", introduction="exports page at 500")
    for number in range(12):
        project.remember(f"a{number}", introduction="x" * 200, category="architecture")
    project.remember("rule", introduction="never on a Friday", category="rules")

    async def script(client):
        assert "- **paging**: exports page at 500\n" in client.instructions
        tools = await client.list_tools()
        opening = client.instructions.encode()[:2048].decode()
        assert "- **rule**: never on a Friday\n" in opening
        assert [tool.name for tool in tools.tools if tool.name not in opening] == []
        assert len(tools.model_dump_json(by_alias=True, exclude_none=True).encode()) < 12_000

    session(project, script, mode)


def test_a_memory_is_shown_though_its_staleness_cannot_be_told(project, monkeypatch):
    def fail(*_, **__):
        raise NxsError("io", "git has failed")

    project.remember("k", about=project.write("app.py", "code"))
    monkeypatch.setattr("gitstore.memory.checkout.truth.truths_of", fail)
    assert tools.call(project.ws, "memory_show", {"key": "k"}).result.key == "k"
    assert "git has failed" in project.warnings[-1]


def test_a_list_has_a_limit_and_says_how_to_go_on(project):
    for number in range(25):
        project.remember(f"k{number:02}", f"Entry {number}.")
    for tool, given, first in (("memory_list", {}, 20), ("memory_search", {"query": "entry"}, 10)):
        found, (remark,) = tools.call(project.ws, tool, given)
        assert (len(found), f"offset {first}" in remark) == (first, True)
        found, remarks = tools.call(project.ws, tool, {**given, "offset": 20})
        assert (len(found), remarks) == (5, [])


def test_a_list_in_a_string_is_a_list_and_a_worktrees_path_is_its_own(project):
    project.commit()
    project.git("worktree", "add", "-q", ".trees/one")
    file = str(project.write(".trees/one/new.py", "x"))
    given = {"applies": '["*.py", "b/"]', "forbid_edit": "[id]", "about": json.dumps([file])}
    tools.call(project.ws, "memory_add", {"text": "t", "introduction": "i", **given})
    (record,) = project.ws.memory.export()
    assert (record["applies"], record["forbid_edit"]) == (["*.py", "b/"], ["[id]"])
    assert [*record["about"]] == ["new.py"]


def test_search_ranks_as_the_command_does_within_its_filters(project):
    project.remember("best", "Release the deploy, and deploy the release")
    project.remember("also", "A deploy follows each release, " + "and so on " * 9, category="rules")
    project.remember("other", "Nothing of the kind", category="rules")

    def found(**more):
        answer = tools.call(project.ws, "memory_search", {"query": "releases deploy", **more})
        return [memory.key for memory in answer.result]

    assert found() == [m["key"] for m in project.json("nxm", "search", "releases deploy")]
    assert (found(), found(ordered=True)) == (["best", "also"], ["also", "best"])
    assert found(category="rules", limit=1) == found(offset=1) == ["also"]
    assert found(scope="item") == []


def test_staleness_and_warnings_come_in_a_second_block(project):
    project.write("deploy.sh", "1")
    project.remember("deploys", "Deploys go out from the release branch", about="deploy.sh")
    project.write("deploy.sh", "2")

    async def blocks(client, tool, **arguments):
        return [content.text for content in (await client.call_tool(tool, arguments)).content]

    async def script(client):
        assert "deploy.sh has changed" in (await blocks(client, "memory_show", key="deploys"))[1]
        assert "did you mean deploys" in (await blocks(client, "memory_show", key="deploy"))[1]
        _, warning = await blocks(client, "memory_classify", key="deploys", refs=["7k3q"])
        assert warning.endswith("id; refs takes whole ids")
        with pytest.raises(sdk().MCPError, match="no tool") as caught:
            await client.call_tool("memory_wipe", {})
        assert caught.value.code == -32602

    session(project, script)


def test_twenty_parallel_calls_beside_a_command_line_writer_lose_nothing(project):
    def type_commands():
        for number in range(4):
            project.run("nxm", "remember", "typed", f"--key=cli{number}", "--introduction=i")

    async def keep_writing(client, name, typing):
        """At least once, and then for as long as the other writer is at work."""
        while True:
            key = f"{name}-{len(written)}"
            written.append(key)
            await call(client, "memory_update", {"key": key, "text": key, "introduction": "i"})
            if not typing or len(written) > 100:
                return
            await anyio.sleep(0.4)

    async def script(client):
        typing = [True]
        async with anyio.create_task_group() as group:
            for number in range(20):
                group.start_soon(keep_writing, client, f"mcp{number}", typing)
            await anyio.to_thread.run_sync(type_commands)
            typing.clear()
        seen = json.loads(await call(client, "memory_list", {"limit": 10_000}))
        assert {m["key"]: m["body"] for m in seen} == project.bodies()

    written = []
    session(project, script, "auto")
    assert len(written) >= 20
    assert project.bodies() == {key: key for key in written} | {
        f"cli{n}": "typed" for n in range(4)
    }
    assert project.ws.memory.document.check().status == "in_sync"
    project.fsck()


def test_a_server_started_too_early_says_why_and_recovers(tmp_path):
    folder = Clone(tmp_path)

    async def script(client):
        assert "git init" in client.instructions
        refusal = await call(client, "memory_list", {}, refused=True)
        assert json.loads(refusal)["error"]["kind"] == "no_workspace"
        folder.git("init", "-q")
        folder.init()
        assert await call(client, "memory_list", {}) == "[]"

    session(folder, script)


def test_requests_piped_in_are_all_answered_before_the_server_ends(project):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    client = {"clientInfo": {"name": "a pipe", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello | client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "memory_add", "arguments": NOTE}},
    ]
    lines = "not json\n" + "".join(json.dumps({"jsonrpc": "2.0"} | m) + "\n" for m in messages)

    served = project.run("nxs", "mcp", "serve", stdin=lines, env={"NXS_TEST_COLD": "1"})
    answer = json.loads(served.stdout.split("\n")[-2])

    assert json.loads(answer["result"]["content"][0]["text"])["body"] == BODY


def test_arguments_of_the_wrong_name_or_type_are_refused_and_write_nothing(project):
    tip = project.tip
    for tool, arguments, cause in (
        ("memory_add", NOTE | {"key": "k"}, "takes no 'key'"),
        ("memory_update", NOTE, "needs key"),
        ("memory_add", NOTE | {"allow_secret": "no"}, "boolean"),
        ("memory_list", {"limit": True}, "integer"),
        ("memory_reorder", {"keys": [1]}, "list of strings"),
        ("flow_next", {"offset": -1}, "0 or more"),
        ("memory_wipe", {}, "no tool"),
    ):
        with pytest.raises(NxsError, match=cause):
            tools.call(project.ws, tool, arguments)
    assert project.tip == tip


def test_the_next_items_can_be_paged(project):
    ids = [project.ws.board.create(title).id for title in "abc"]
    page = tools.call(project.ws, "flow_next", {"limit": 1, "offset": 1})
    assert [item["id"] for item in json_form(page.result)] == ids[1:2]


@pytest.mark.parametrize("tool", ["memory_list", "memory_tidy", "flow_next"])
@pytest.mark.parametrize("page", [{"limit": -1}, {"offset": -1}])
def test_a_negative_page_is_refused(project, tool, page):
    with pytest.raises(NxsError, match="or more"):
        tools.call(project.ws, tool, page)


def test_without_the_sdk_the_server_says_how_to_install_it(project):
    program = (
        "import sys; sys.modules['mcp'] = None; "
        "from gitstore.commands.main import nxs; sys.exit(nxs())"
    )
    done = project.run(sys.executable, "-c", program, "mcp", "serve", code=1)
    assert "pip install 'nxs-git[mcp]'" in done.stderr
