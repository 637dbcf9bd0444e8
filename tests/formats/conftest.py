import pytest

from tests.formats.fixtures import unpack


@pytest.fixture
def unpacked(tmp_path, monkeypatch):
    """Unpacks an archive of frozen/, moves in with its user's folders, and returns its clone."""

    def make(name):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home/.local/share"))
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home/.local/state"))
        monkeypatch.setenv("NXS_NOW", "2026-07-01T00:00:00Z")
        monkeypatch.setenv("NXS_PAIR_MASTER_MODE", "auto")
        return unpack(name, tmp_path)

    return make
