import pytest

from tests.log.erase.traces import leak


@pytest.fixture
def leaked(team):
    """Alice and Bob, who both have `kept` and the leak under `db`, as the remote does."""
    alice = team.member("alice")
    alice.remember("kept")
    leak(alice)
    alice.ws.sync()
    return alice, team.member("bob")
