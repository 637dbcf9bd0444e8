"""Which verbs each program has. Only the module of the verb that runs is imported."""

import click

from .boundary import Group, Tasks, flag
from .output import say

_HELP = {
    "nxs": "Set up, sync and check the project's memory (nxm), board (nxf) and chat (nxc).",
    "nxm": "Project memory: facts under keys, replayed one line each when an agent starts.",
    "nxf": "The board: the work items that memories refer to.",
    "nxc": "Chat: threads that travel with the repository.",
}

_EXAMPLES = {
    "nxs": ["nxs init", "nxs sync", "nxs -C ../other status --json"],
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
            "sync": "sync:sync",
            "status": "sync:status",
            "view": "view:view",
            "prime": "prime:prime",
        },
        "Set up": {"init": "init:init", "setup": "setup:setup", "hooks": "hooks:hooks"},
        "Work with agents": {"mcp": "mcp:mcp", "pair": "pair:pair"},
        "Mend": {"doctor": "doctor:doctor", "erase": "erase:erase"},
    },
    "nxm": {
        "Every day": {
            "remember": "memory_write:remember",
            "recall": "memory_read:recall",
            "search": "search:search",
            "context": "context:context",
            "memories": "memory_read:memories",
            "edit": "memory_write:edit",
            "forget": "memory_write:forget",
        },
        "Keep in order": {
            "classify": "memory_write:classify",
            "reorder": "memory_write:reorder",
            "rename": "memory_write:rename",
            "share": "memory_write:share",
            "stale": "memory_stale:stale",
            "confirm": "memory_stale:confirm",
        },
        "See changes and take them back": {
            "log": "memory_feed:log",
            "history": "memory_history:history",
            "undo": "memory_feed:undo",
            "restore": "memory_history:restore",
            "erase": "erase:erase_memory",
        },
        "Work in a team": {
            "doc": "doc:doc",
            "review": "review:review",
            "conflicts": "memory_history:conflicts",
            "resolve": "memory_history:resolve",
        },
        "See what a session starts with": {
            "prime": "prime:prime_memory",
            "index": "memory_read:index",
        },
        "Move in and out": {
            "init": "init:init",
            "import": "transfer:import_",
            "migrate": "migrate:migrate",
            "export": "transfer:export",
        },
    },
    "nxf": {
        "Every day": {
            "next": "board_read:next_",
            "show": "board_read:show",
            "create": "board_write:create",
            "claim": "board_write:claim",
            "close": "board_write:close",
        },
        "Plan": {
            "list": "board_read:list_",
            "blocked": "board_read:blocked",
            "update": "board_write:update",
            "dep": "board_write:dep",
            "defer": "board_write:defer",
            "undefer": "board_write:undefer",
            "reopen": "board_write:reopen",
        },
        "Set up": {"import": "board_write:import_", "prime": "prime:prime_board"},
    },
    "nxc": {
        "Every day": {verb: f"chat:{verb}" for verb in ("inbox", "show", "send", "reply", "done")},
        "Look around": {"threads": "chat:threads", "prime": "prime:prime_chat"},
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
    from importlib.metadata import version

    say(f"{ctx.info_name} {version('nxs-git')}")
    ctx.exit()
