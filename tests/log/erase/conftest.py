import pytest

from tests.log.erase.traces import leak
from tests.repos import copied


@pytest.fixture
@copied
def leaked(team):
    """Alice and Bob, who both have `kept` and the leak under `db`, as the remote does."""
    alice = team.member("alice")
    alice.remember("kept")
    leak(alice)
    alice.ws.sync()
    return alice, team.member("bob")
