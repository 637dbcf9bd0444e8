import pytest


@pytest.fixture(autouse=True)
def no_real_assistant(assistants):
    """A judge must never reach a program of the machine."""
