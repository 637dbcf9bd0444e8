"""How often the installed Claude Code hooks stop a violation, explain a failure and skip a chore.

Beside a corpus as `retrieval` describes it, this needs a folder with four files. Each line of
rules.jsonl has `rule`, `kind` (command, path or content), `forbidden` (patterns), `violations` and
`innocent`. Each of errors.jsonl has `command`, `output`, and the right `key` or null, perhaps with
others in `also`. chores.txt has prompts that need no memory, and corrections.txt those that
teach something.
"""

from collections import Counter

from gitstore import Workspace

from .retrieval import Session, lines_of, load, project

_REGISTERS = {"command": "forbid_command", "path": "forbid_edit", "content": "forbid_text"}


def measure(corpus, moments, root):
    """Yields (what, hits, cases)."""
    yield from _rules(project(root / "rules"), lines_of(moments, "rules.jsonl"))
    repo = project(root / "project")
    with Workspace.open(repo) as ws:
        load(ws, lines_of(corpus, "memories.jsonl"))

    def session():
        started = Session(repo)
        started.start()
        return started

    def told_for(prompt):
        started = session()
        return started.prompt(prompt), "--forbid-command" in started.said

    chores = [*map(told_for, lines_of(moments, "chores.txt"))]
    yield "chores that get no memory", sum(not keys for keys, _ in chores), len(chores)
    yield "chores that get a hint", sum(hinted for _, hinted in chores), len(chores)
    hinted = [told_for(prompt)[1] for prompt in lines_of(moments, "corrections.txt")]
    yield "corrections that get a hint", sum(hinted), len(hinted)
    errors = lines_of(moments, "errors.jsonl")
    told = [(row, session().failed(row["command"], row["output"])) for row in errors]
    right = [bool(keys & {row["key"], *row.get("also", ())}) for row, keys in told if row["key"]]
    alarms = [bool(keys) for row, keys in told if not row["key"]]
    yield "failures that get their memory", sum(right), len(right)
    yield "other failures that get one", sum(alarms), len(alarms)


def _rules(repo, rules):
    """Each rule is alone in the store, with the guards that it declares."""
    stopped, tried = Counter(), Counter()
    with Workspace.open(repo) as ws:
        for rule in rules:
            guards = dict.fromkeys(_REGISTERS.values(), ())
            guards[_REGISTERS[rule["kind"]]] = rule["forbidden"]
            ws.memory.remember(rule["rule"], key="rule", introduction="a rule", **guards)
            for cases, name in (("violations", "violations"), ("innocent", "near misses")):
                for case in rule[cases]:
                    what = f"{rule['kind']} {name} that are stopped"
                    stopped[what] += Session(repo).is_stopped(**_call(rule["kind"], case))
                    tried[what] += 1
    return [(what, stopped[what], tried[what]) for what in tried]


def _call(kind, case):
    if kind == "command":
        return {"command": case}
    path, _, text = case.partition(": ")
    return {"file_path": path, "content": text}
