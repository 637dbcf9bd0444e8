"""The MCP server: the tools on the SDK's stdio transport. Importing this loads the SDK."""

import gc
import signal
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from gitstore import NxsError, Workspace, __version__
from gitstore.base.jsonform import json_line
from gitstore.base.visible import visible
from gitstore.hosts.known import as_refusal, needs_structured_content
from gitstore.memory.snapshot import Scope
from gitstore.workspace.prime import session_start

from ..output import warn
from . import tools

_LAST_ANSWERS_SECONDS = 30


class Service:
    """Answers from one open workspace. Where there is none yet, each call says so and why."""

    def __init__(self) -> None:
        self._warnings: list[str] = []

    def _warn(self, text: str) -> None:
        """Stderr is the host's log, which the model never reads."""
        warn(text)
        self._warnings.append(text)

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace.open(warn=self._warn)

    @cached_property
    def _queue(self) -> anyio.CapacityLimiter:
        """The log serves one call at a time anyway; this makes it first come, first served."""
        return anyio.CapacityLimiter(1)

    def instructions(self) -> str:
        try:
            snapshot = self.workspace.snapshots.take(Scope.AGENT)
            budget = self.workspace.config.prime_budget
            return session_start(snapshot, budget, tool_guide=tools.GUIDE).text
        except Exception as error:
            return f"The project's memory cannot be read: {as_refusal(error).msg}"

    def answer(self, name: str, arguments: Mapping[str, Any], client: str) -> types.CallToolResult:
        """The first block is the command's JSON. A second has whatever else is worth knowing."""
        self._warnings = []
        try:
            self.workspace.log.agent = client
            (result, remarks), failed = tools.call(self.workspace, name, arguments), False
        except Exception as error:
            refusal = as_refusal(error)
            remedy = tools.in_tool_terms(refusal.remedy)
            result, failed = NxsError(refusal.kind, refusal.cause, remedy=remedy).envelope(), True
            remarks = [tools.in_tool_terms(refusal.hint)] if refusal.hint else []
        remarks += [f"Warning: {tools.in_tool_terms(w)}" for w in dict.fromkeys(self._warnings)]
        texts = filter(None, [json_line(result), visible("\n".join(remarks))])
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=t) for t in texts]
        return types.CallToolResult(content=content, is_error=failed)

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            tools.named(params.name)
        except NxsError as error:
            raise MCPError(types.INVALID_PARAMS, error.msg) from None
        hello = context.session.client_params
        client = hello.client_info.name if hello else ""
        # In a thread, since a write may wait for another process and pings must be answered.
        result = await anyio.to_thread.run_sync(
            self.answer, params.name, params.arguments or {}, client or "mcp", limiter=self._queue
        )
        if needs_structured_content(client):
            # Other hosts do not get it, since they would show it in place of the blocks.
            result.structured_content = {"ok": not result.is_error}
        return result


async def _list_tools(
    _: ServerRequestContext[Any], _page: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema(),
                annotations=types.ToolAnnotations(
                    read_only_hint=tool.read_only,
                    # Every write only adds to a log from which the old value can be had back.
                    destructive_hint=False,
                    open_world_hint=False,
                ),
            )
            for name, tool in tools.TOOLS.items()
        ]
    )


def run() -> None:
    """Serve until the client closes stdin."""
    service = Service()
    server = Server(
        "nxs",
        version=__version__,
        instructions=service.instructions(),
        on_list_tools=_list_tools,
        on_call_tool=service.call_tool,
    )
    gc.freeze()  # The SDK's objects live as long as the process; collections need not scan them.
    # Ctrl-C would wait for the thread that reads stdin, and a write is safe to kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        anyio.run(_serve, server)
    except* BrokenPipeError:
        pass  # The client has gone, which ends a server as a closed stdin does.


async def _serve(server: Server[Any]) -> None:
    """The SDK drops unanswered requests when stdin ends, so it learns of that only afterwards."""
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[object] = set()

    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks:

        async def pass_answers() -> None:
            async with stdout, from_server:
                async for item in from_server:
                    await stdout.send(item)
                    unanswered.discard(getattr(item.message, "id", None))

        tasks.start_soon(pass_answers)
        tasks.start_soon(server.run, requests, answers, server.create_initialization_options())
        async with stdin, to_server:
            async for item in stdin:
                message = getattr(item, "message", None)
                if isinstance(message, types.JSONRPCRequest):
                    unanswered.add(message.id)
                elif isinstance(message, types.JSONRPCNotification) and message.params:
                    # A cancelled request gets no answer.
                    unanswered -= {i for i in unanswered if i == message.params.get("requestId")}
                await to_server.send(item)
            with anyio.move_on_after(_LAST_ANSWERS_SECONDS):
                while unanswered:
                    await anyio.sleep(0.01)
