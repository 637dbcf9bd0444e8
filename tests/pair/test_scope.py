import pytest

from gitstore.pair.rules.scope import WriteScope, matches, outside, parse_effect, parse_scope
from tests.pair.desk import refused


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/*.py", "src/a/b.py", True),
        ("src/**/x.py", "src/x.py", True),
        ("src/**/x.py", "src/a/b/x.py", True),
        ("**/x.py", "ax.py", False),
        ("src/", "src/a/b", True),
        ("./src", "src/a", True),
        ("src", "src2/a", False),
        ("app/[id].tsx", "app/[id].tsx", True),
        ("a.{c,h}", "a.h", True),
        ("cafe\u0301/", "caf\u00e9/menu", True),
        ("SRC/", "src/a", False),
        ("src/", "src/line\nbreak", True),
    ],
)
def test_globs(pattern, path, expected):
    assert matches(pattern, path) is expected


def test_the_lists_are_read_as_people_write_them():
    scope = parse_scope(
        "**May write:**\n* src/io.py (the reader, mostly)\n- `a, b.txt` and `c` but not `d`\n"
        "- my docs/\n- **/*.md\nmay read:\n- secrets/\n- Must not write: vendor/\n  - none\n"
    )
    assert scope == WriteScope(("src/io.py", "a, b.txt", "c", "my docs/", "**/*.md"), ("vendor/",))
    assert parse_scope("may write: **").allowed == ("**",)
    assert parse_scope("may write:\n- none") == WriteScope()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("may write:\n- a.py, b.py", "own bullet"),
        ("- src/", "no `may write:` list"),
        ("may write:\n- " + "**/a" * 30, "too many alternatives"),
    ],
)
def test_an_unclear_scope_is_refused(text, words):
    with refused(1, words):
        parse_scope(text)


def test_effects():
    assert parse_effect("None", may_ban=False) == WriteScope()
    assert parse_effect("`may write: a/*`", may_ban=False) == WriteScope(("a/*",))
    assert parse_effect('may write "a b" and "c"', may_ban=False) == WriteScope(("a b", "c"))
    assert parse_effect("must not write: a", may_ban=True) == WriteScope(banned=("a",))
    for text in ("must not write: a", "wider", "may write:"):
        with refused(1, "not understood"):
            parse_effect(text, may_ban=False)


def test_only_a_grant_that_aims_inside_a_ban_lifts_it():
    brief = WriteScope(("src/",), ("src/keys/",))
    paths = ["src/a", "src/keys/k", "doc"]
    assert outside(paths, brief) == ["src/keys/k", "doc"]
    assert outside(paths, brief, [WriteScope(("**",))]) == ["src/keys/k"]
    assert outside(paths, brief, [WriteScope(("src/keys/k",))]) == ["doc"]
    assert outside(paths, brief, [WriteScope(("doc",)), WriteScope(banned=("*",))]) == paths
