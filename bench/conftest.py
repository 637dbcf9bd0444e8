import pytest

from . import stores


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    stores.isolate(tmp_path_factory.mktemp("home"))
