"""New documents from the templates, numbered, with all that is already known filled in."""

import re
from pathlib import Path

from gitstore.pair.outcome import Exit, Refusal
from gitstore.pair.rules import document, gates, names
from gitstore.pair.rules.document import with_header, with_section
from gitstore.pair.rules.record import Steer

from . import evidence, plans, reports, texts, units
from .store import PairStore

_ANSWER = "{{what this round changes for it, or why it stays}}"


def new_plan(store: PairStore, slug: str) -> Path:
    """The next round, where the last plan with this slug was answered and is not agreed."""
    with store.lock:
        answered = [name for name in _plans(store, slug) if store.file("reports", name).exists()]
        unit = _next_unit(store, slug)
        if answered and plans.disagreement(store, answered[-1]):
            return store.write(store.file("plans", unit), _next_round(store, answered[-1], unit))
        known = {"round": 1, "supersedes": "none", "store": store.path}
        return _create(store, store.file("plans", unit), "plan", unit, **known)


def _plans(store: PairStore, slug: str) -> list[str]:
    return [name for name in store.names("plans") if name.partition("-")[2] == slug]


def _next_round(store: PairStore, earlier: str, unit: str) -> str:
    """The earlier plan, with a place for an answer to each point that was made against it."""
    text = store.text(store.file("plans", earlier))
    number, _, slug = unit.partition("-")
    text = f"# Plan {number}: {slug}\n" + re.sub(r"\A\s*# .*\n", "", text)
    headers = {
        "store": store.path,
        "supersedes": store.file("plans", earlier),
        "round": len(plans.rounds(store, earlier)) + 1,
    }
    for key, value in headers.items():
        text = with_header(text, key, str(value))
    response = store.document("reports", earlier)
    points = response.items("objections")
    if not points and response.word("status") == "object":
        points = [" ".join(response.items("position")) or f"See reports/{earlier}.md."]
    points += store.document("reviews", earlier).items("blocking")
    resolved = store.document("plans", earlier).items("disagreements resolved")
    entries = [*resolved, *(f"{point}\n   Answer: {_ANSWER}" for point in points)]
    body = "\n".join(f"{count}. {entry}" for count, entry in enumerate(entries, 1))
    return with_section(text, "Disagreements resolved", body or "none")


def new_brief(store: PairStore, slug: str) -> Path:
    """It names the newest plan with this slug, if that is agreed."""
    with store.lock:
        unit = _next_unit(store, slug)
        known = {
            "standing": store.path / "standing-orders.md",
            "report": store.file("reports", unit),
        }
        for plan in _plans(store, slug)[-1:]:
            if not plans.disagreement(store, plan):
                known["plan"] = store.file("plans", plan)
        return _create(store, store.file("briefs", unit), "brief", unit, **known)


def reviewed(store: PairStore, reference: str) -> tuple[str, str]:
    """The plan or brief that `reference` means, and the report that its review is about."""
    wanted = names.referenced(reference)
    planned = bool(names.meant(wanted, store.names("plans")))
    unit = store.resolve("plans" if planned else "briefs", wanted)
    choices = [unit] if planned else [unit, names.stop_report(unit)]
    for name in choices:
        if store.file("reports", name).exists():
            return unit, name
    raise Refusal(Exit.NO_REPORT, f"{unit} has no report to review", remedy="run `nxs pair wait`")


def new_review(store: PairStore, reference: str, /, **known: object) -> Path:
    with store.lock:
        unit, name = reviewed(store, reference)
        known |= _of_report(store, name)
        return _create(store, store.file("reviews", unit), "review", unit, **known)


def plain_review(store: PairStore, unit: str) -> str:
    """The text of a review that is only a verdict."""
    checked = "The response." if store.file("plans", unit).exists() else "The report."
    known = _of_report(store, reviewed(store, unit)[1])
    return _filled("review", unit, checked=checked, next="none", **known)


def _of_report(store: PairStore, name: str) -> dict[str, object]:
    report = store.document("reports", name)
    proposed = "\n".join(f"- {entry}" for entry in document.entries(report))
    return {
        "report": store.file("reports", name),
        "head": reports.assess(store, name).head or report.word("head") or "none",
        "facts": proposed or "- none",
    }


def retire_review(store: PairStore, unit: str) -> None:
    with store.edit() as state:
        store.set_aside("reviews", unit)
        state.restored = [each for each in state.restored if each != f"reviews/{unit}.md"]


def is_restored(store: PairStore, folder: str, unit: str) -> bool:
    """Whether a document came out of the log, and so from anyone who can push."""
    state, path = store.state, f"{folder}/{unit}.md"
    if path in state.restored:
        return True
    # A stored pair may have no such list. A unit that ran here has left its evidence.
    if f"{state.slug}/{path}" not in state.archived or evidence.kept(store, unit):
        return False
    return any(event.name == "restore" for event in store.events())


def new_steer(
    store: PairStore,
    reference: str,
    supersedes: str | None = None,
    *,
    force: bool = False,
    withdraw: bool = False,
) -> Path:
    if (supersedes and force) or (withdraw and not supersedes):
        raise Refusal(Exit.USAGE, "--withdraw needs --supersedes, and --force is for fresh steers")
    with store.lock:
        unit = units.load(store, store.resolve("briefs", reference))
        number = max((steer.number for steer in unit.steers), default=0) + 1
        short = re.fullmatch("s[0-9]+", supersedes or "")
        earlier = f"{unit.name}-{supersedes}" if short else supersedes
        earlier = store.resolve("steers", earlier) if earlier else ""
        steer = Steer(f"{unit.name}-s{number}", number, "withdraw" if withdraw else "", earlier)
        # A draft that was never sent uses up nothing.
        gates.check_steer(steer, [other for other in unit.steers if other.sent], forced=force)
        known: dict[str, object] = {
            "k": number,
            "brief": store.file("briefs", unit.name),
            "response": store.file("reports", steer.name),
            "supersedes": store.file("steers", earlier) if earlier else "none",
            **({} if earlier else {"resolved": "none"}),
            **({"kind": "withdraw"} if withdraw else {}),
        }
        if force:
            store.record("master", "force-steer", unit.name, f"s{number}")
        return _create(store, store.file("steers", steer.name), "steer", unit.name, **known)


def new_note(store: PairStore, reference: str, through: int | None = None) -> Path:
    with store.lock:
        unit = units.load(store, store.resolve("briefs", reference))
        unreviewed = [step.number for step in unit.steps if step.number > unit.reviewed_through]
        if not unreviewed:
            raise Refusal(
                Exit.USAGE, f"{unit.name} has no unreviewed step", remedy="run `nxs pair wait`"
            )
        through = unreviewed[-1] if through is None else through
        if through not in unreviewed:
            raise Refusal(
                Exit.USAGE,
                f"--through must be an unreviewed step, {unreviewed[0]} to {unreviewed[-1]}",
            )
        path = store.path / "notes" / f"{unit.name}-n{through}.md.draft"
        commits = units.step_range(store, unit, through)
        return _create(store, path, "note", unit.name, k=through, range=commits)


def _next_unit(store: PairStore, slug: str) -> str:
    names.check_unit_slug(slug)
    taken = [name for folder in ("plans", "briefs", "reports") for name in store.names(folder)]
    return names.next_unit(taken, slug)


def _create(store: PairStore, path: Path, template: str, unit: str, /, **known: object) -> Path:
    if path.exists():
        raise Refusal(Exit.STATE, f"{path} exists already", remedy="edit that file")
    return store.write(path, _filled(template, unit, **known))


def _filled(template: str, unit: str, /, **known: object) -> str:
    number, _, slug = unit.partition("-")
    return texts.template(template, nnn=number, slug=slug, unit=unit, **known)
