import subprocess

from gitstore.base import processtable


def test_a_family_is_seen_and_ends_together(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["sh", "-c", "sleep 600 & echo $!; wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as shell:
        try:
            child = int(shell.stdout.readline())
            assert [*processtable.descendants(shell.pid)] == [child]
            assert command in processtable.working_here()
        finally:
            processtable.end_family(shell.pid)
        assert shell.stdout.read() == b""  # Nobody holds the pipe any more.
    assert processtable.descendants(shell.pid) == {}
