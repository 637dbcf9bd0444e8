import pytest

from tests.memory.review.conftest import reviewing  # noqa: F401
from tests.repos import copied


@pytest.fixture
@copied
def sharing(team):
    """Alice, whose project has no review and whose remote has `rule`."""
    alice = team.member("alice")
    alice.remember("rule", category="rules")
    alice.commit("Use nxs")
    alice.git("push", "-q")
    alice.ws.sync()
    return alice
