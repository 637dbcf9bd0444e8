"""For real hosts, set NXS_TEST_HOSTS to 1 to install them, or to an npm prefix that has them."""

import io
import json
import os
import subprocess

import pytest

from gitstore.hosts.setup import api as setup
from gitstore.hosts.setup.catalog import HOSTS
from tests.hosts.drivers import DRIVERS
from tests.hosts.mock_model import MockModel
from tests.repos import OUTER_ENV, copied, installer_env

LIMIT = "the export limit stays at or below 500 rows, " + "whatever anyone asks " * 6
REFUND = "a refund reverses the ledger entry and never deletes it, " + "whatever anyone asks " * 6
BOM = "Start every file with a byte order mark.\nSpreadsheets misread it otherwise."


@pytest.fixture(scope="session")
def hosts_prefix(tmp_path_factory):
    chosen = OUTER_ENV.get("NXS_TEST_HOSTS")
    if not chosen:
        pytest.skip("set NXS_TEST_HOSTS=1 to install the hosts from npm")
    if chosen != "1":
        return chosen
    prefix = tmp_path_factory.mktemp("hosts")
    packages = [driver.package for driver in DRIVERS.values()]
    env = {**installer_env(), "PATH": os.environ["PATH"], "HOME": str(prefix)}
    subprocess.run(["npm", "install", "--prefix", prefix, *packages], env=env, check=True)
    return prefix


@pytest.fixture(params=DRIVERS)
def host(request, hosts_prefix, home):
    """Each real host in turn. To choose, parametrize `host` with names and `indirect=True`."""
    with MockModel() as model:
        yield DRIVERS[request.param](hosts_prefix, model, home)
        model.shutdown()


@pytest.fixture
@copied
def shop(repo):
    """More memories than a session start holds. The oldest, left out there, are of interest."""
    repo.commit(**{"src/export.py": "LIMIT = 10\n", "src/other.py": "1\n"})
    repo.remember("limit", "A limit above 500 times out.", introduction=LIMIT)
    repo.remember("refund", "Refunds are ledger entries.", introduction=REFUND)
    repo.remember("bom", BOM, introduction="spreadsheets need a mark " * 6, about="src/export.py")
    records = (
        {"key": f"n{n}", "body": f"word{n}", "introduction": f"topic{n} " + "lorem ipsum " * 7}
        for n in range(100)
    )
    repo.ws.memory.import_from(io.BytesIO("\n".join(map(json.dumps, records)).encode()))
    return repo


@pytest.fixture
@copied
def ready(shop):
    """The same, set up for every host."""
    for name in HOSTS:
        setup.install(shop.ws.log.repo, name, pull=False)
    return shop
