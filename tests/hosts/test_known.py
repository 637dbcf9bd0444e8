import pytest

from gitstore.hosts import known


@pytest.mark.parametrize(
    ("variables", "given", "expected"),
    [
        ({}, None, None),
        ({"CURSOR_AGENT": "1"}, " ", "cursor"),
        ({"CLAUDE_CODE_CHILD_SESSION": "1", "CODEX_SANDBOX": "1"}, None, "codex"),
        ({"GEMINI_CLI": "1"}, " mcp ", "mcp"),
        ({"NXS_AGENT": "x" * 200}, "mcp", "x" * 100),
    ],
)
def test_the_innermost_host_is_the_running_one(monkeypatch, variables, given, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert known.running(given) == expected
