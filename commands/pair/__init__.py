"""`nxs pair`. Only the module of the verb that runs is imported."""

from ..boundary import Group


class PairGroup(Group):
    usage_exit = 1  # 2 means that the multiplexer or the sidekick failed.


def _verbs(**by_module: str) -> dict[str, str]:
    return {
        verb: f"pair.{module}:{verb.replace('-', '_')}_command"
        for module, verbs in by_module.items()
        for verb in verbs.split()
    }


_TASKS = {
    "Start and end": _verbs(sessions="init spawn rotate failover close"),
    "Draft, as the master": _verbs(master="new-plan new-brief new-review new-steer new-note"),
    "Lead, as the master": _verbs(
        master="discuss dispatch wait queue steer note stop pause resume review"
    ),
    "Report, as the sidekick": _verbs(sidekick="progress step notes finish notify next"),
    "Keep the record": _verbs(
        record="status list report scratch log metrics", archive="archive restore"
    ),
    "Help": _verbs(
        archive="doctor", reference="guide template install-skill help", sessions="permission"
    ),
}

pair = PairGroup(
    "pair",
    help="Two agents on one repository: a master that judges, a sidekick that builds.\n\n"
    "STORE is a pair store's path or its slug. A document is named by its path or its number.\n\n"
    "Exit codes: 1 bad usage or input, 2 multiplexer or sidekick failure, 3 dialog, 4 no new "
    "report, 5 wrong state, 6 plan not agreed, 7 steer limit, premature finish or checks "
    "that did not pass.",
    examples=[
        "nxs pair init export",
        "nxs pair spawn export --kind codex --allow-git",
        "nxs pair guide master",
    ],
    tasks=_TASKS,
)
