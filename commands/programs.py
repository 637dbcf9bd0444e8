"""Which verbs each program has. Only the module of the verb that runs is imported."""

import click

from gitstore import __version__

from .boundary import Group, Tasks, flag
from .output import say

_HELP = {
    "nxs": "Set up, sync and check the project's memory. `nxm` reads and writes the memories.",
    "nxm": "Project memory: facts and rules under keys, told to an agent when they matter.",
    "nxf": "The board: the work items that memories refer to.",
    "nxc": "Chat: threads that travel with the repository.",
}

_EXAMPLES = {
    "nxs": ["nxs setup", "nxs view", "nxs -C ../other status --json"],
    "nxm": [
        "nxm remember 'CI runs on Python 3.11' --key ci --introduction 'CI runs on Python 3.11'",
        "nxm recall ci",
    ],
    "nxf": ['nxf create --title "Add paging"', "nxf next"],
    "nxc": ['nxc send --to bob "Is the export paged?"', "nxc inbox"],
}

_HELPING = {"Help": {"guide": "guide:guide", "completion": "completion:completion"}}

_TASKS: dict[str, Tasks] = {
    "nxs": {
        "Every day": {
            "setup": "nxs.setup:setup",
            "view": "nxs.view:view",
            "sync": "nxs.sync:sync",
            "status": "nxs.sync:status",
        },
        "Set up by hand": {"init": "nxs.init:init", "hooks": "nxs.hooks:hooks"},
        "For agents": {"prime": "prime:prime", "mcp": "mcp.command:mcp"},
        "Mend": {"doctor": "nxs.doctor:doctor", "erase": "erase:erase"},
        **_HELPING,
        "Beyond memory (the board is `nxf`, and the chat is `nxc`)": {"pair": "pair:pair"},
    },
    "nxm": {
        "Every day": {
            "remember": "nxm.remember:remember",
            "recall": "nxm.read:recall",
            "search": "nxm.read:search",
            "forget": "nxm.write:forget",
            "tidy": "nxm.tidy:tidy",
        },
        "See what an agent gets": {
            "check": "nxm.check:check",
            "context": "nxm.context:context",
            "prime": "prime:prime_memory",
            "index": "nxm.read:index",
        },
        "Keep in order": {
            "memories": "nxm.read:memories",
            "edit": "nxm.write:edit",
            "classify": "nxm.write:classify",
            "reorder": "nxm.write:reorder",
            "rename": "nxm.write:rename",
            "share": "nxm.write:share",
            "stale": "nxm.stale:stale",
            "confirm": "nxm.stale:confirm",
        },
        "See changes and take them back": {
            "log": "nxm.history:log",
            "history": "nxm.history:history",
            "undo": "nxm.history:undo",
            "restore": "nxm.history:restore",
            "erase": "erase:erase_memory",
        },
        "Work in a team": {
            "doc": "nxm.doc:doc",
            "review": "nxm.doc:review",
            "conflicts": "nxm.history:conflicts",
            "resolve": "nxm.history:resolve",
        },
        "Move in and out": {
            "init": "nxs.init:init",
            "import": "nxm.transfer:import_",
            "migrate": "nxm.migrate:migrate",
            "export": "nxm.transfer:export",
        },
    },
    "nxf": {
        "Every day": {
            "next": "nxf:next_",
            "show": "nxf:show",
            "create": "nxf:create",
            "claim": "nxf:claim",
            "close": "nxf:close",
        },
        "Plan": {
            "list": "nxf:list_",
            "blocked": "nxf:blocked",
            "update": "nxf:update",
            "dep": "nxf:dep",
            "defer": "nxf:defer",
            "undefer": "nxf:undefer",
            "reopen": "nxf:reopen",
        },
        "Set up": {"import": "nxf:import_", "prime": "prime:prime_board"},
    },
    "nxc": {
        "Every day": {verb: f"nxc:{verb}" for verb in ("inbox", "show", "send", "reply", "done")},
        "Look around": {"threads": "nxc:threads", "prime": "prime:prime_chat"},
    },
}


def program(name: str) -> Group:
    group = Group(
        name,
        help=_HELP[name],
        examples=_EXAMPLES[name],
        tasks={**_TASKS[name], **_HELPING},
        context_settings={"max_content_width": 100},
    )
    group.elsewhere = {
        verb: f"{other} {verb}"
        for other in reversed(_TASKS)
        for verbs in _TASKS[other].values()
        for verb in verbs
    }
    if name == "nxm":
        group.elsewhere |= {"list": "nxm memories", "show": "nxm recall"}
    group.params.append(flag(["--version"], "Show the version and exit.", _show_version))
    return group


def _show_version(ctx: click.Context) -> None:
    say(f"{ctx.info_name} {__version__}")
    ctx.exit()
