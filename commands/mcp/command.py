"""nxs mcp serve."""

import importlib.util

import click

from gitstore import NxsError

from ..boundary import Group

INSTALL = "install it with `pip install 'nxs-git[mcp]'`, or the same through uv or pipx"


def has_sdk() -> bool:
    # Version 2 is the first with a package of its own for the types.
    return all(importlib.util.find_spec(name) for name in ("mcp", "mcp_types"))


@click.group(cls=Group, examples=["nxs mcp serve"])
def mcp() -> None:
    """Offer the memory and the board to agents as MCP tools."""


@mcp.command(examples=["nxs mcp serve", "nxs -C ~/src/shop mcp serve"])
def serve() -> None:
    """Run the MCP server on stdin and stdout.

    An agent host starts it; `nxs setup HOST --mcp` registers it there.
    """
    if not has_sdk():
        raise NxsError(
            "unsupported", "the MCP server needs version 2 of the mcp SDK", remedy=INSTALL
        )
    from .server import run

    run()
