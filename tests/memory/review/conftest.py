import pytest

from tests.repos import copied


def propose_and_merge(team, clone):
    """What a forge does when the proposal is accepted."""
    published = clone.ws.publish()
    team.remote.git("update-ref", "refs/heads/main", published.commit)
    clone.git("fetch", "-q")
    return published


def agents_view(clone):
    """Everything that reads say of memory, apart from the count of what waits."""
    ws = clone.ws
    primed = ws.prime(memory_only=True)
    return (
        [line for line in primed.text.split("\n") if line and "waiting for review" not in line],
        primed.as_json() | {"pending": 0},
        ws.memory.list(ordered=True),
        ws.memory.index(),
        ws.memory.search("text"),
        ws.memory.context(
            "text of", paths="README", item="note" if ws.memory.for_item("note") else None
        ),
        ws.memory.for_item("note"),
    )


@pytest.fixture
@copied
def reviewing(team):
    """Alice and Bob, in a project whose default branch has approved `rule` and `fact`."""
    alice = team.member("alice")
    alice.remember("rule", category="rules", applies="README")
    alice.remember("fact", scope="item", refs="note")
    alice.init(review=True).commit("Review memory")
    alice.git("push", "-q")
    alice.ws.sync()
    return alice, team.member("bob")
