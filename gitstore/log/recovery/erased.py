"""Keeping erased values out of a repair. Git holds the old commits until it collects them."""

import itertools
from collections.abc import Iterable

from gitstore.git.trees import Trees
from gitstore.log import sent
from gitstore.log.commit import generation_of, read_commit_state, records_in
from gitstore.log.entity import Entity
from gitstore.log.erase.model import Erasures
from gitstore.log.erase.rewrite import Rebuilt, without
from gitstore.log.ops import ERASURE, Op, Target
from gitstore.log.refs import LOG

from .salvage import Survey, readable


def without_erased(
    trees: Trees, survey: Survey, cached: Iterable[tuple[str, Entity]], loose: list[Op]
) -> Rebuilt | None:
    """What the survey's whole commits become. None where nothing that was found is erased."""
    repo = trees.objects.repo
    outside = itertools.chain(cached, survey.entities_of_broken())
    records = [entity for module, entity in outside if module == ERASURE]
    for head in survey.heads:
        records += records_in(trees, generation_of(trees, read_commit_state(trees, head).state))
    marked = []
    for op in itertools.chain(survey.ops(survey.commits), loose):
        records += [op.as_entity()] if op.module == ERASURE else []
        marked += [(Target.of(op), op.erased)] if op.erased else []
    if not records and not marked:
        return None

    # The log as it stands comes first, so that the others give way to its commits.
    tip = readable(repo, LOG)
    heads = sorted(survey.heads, key=lambda head: head != tip)
    everywhere = without(trees, Erasures.recorded(records), heads)
    # An op that is marked and not recorded was erased before it left, and so it is here too.
    pushed = [everywhere.moved.get(oid, oid) for oid in sent.logs(repo) if oid in survey.whole]
    heads = [everywhere.moved.get(head, head) for head in heads]
    here = without(trees, Erasures(marked), heads, pushed)
    return everywhere.then(here)
