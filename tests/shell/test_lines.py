import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitstore import NxsError
from gitstore.shell import files, patterns
from gitstore.shell.line import runs
from tests.importers.samples import soup

# For each pattern, the lines that it stops and those that it does not.
CASES = {
    "npm": (
        [
            *("a; npm i", "a && (cd b || npm i)", "a | npm i &", "X=1 Y='a b' /usr/bin/npm i"),
            *('echo "$(npm -v)"', "v=`npm -v`", "diff <(npm ls) a", "bash -lc 'sudo -u x npm i'"),
            *("if a; then npm i; fi", "for a in b; do timeout -k 1 5 npm i; done", "a \\\n&& npm"),
            *("ls | xargs -n 1 npm i", "find . -exec npm i {} +", "sh <<E\nnpm i\nE", "NPM.cmd i"),
            *("cat <<E\ntext\nE\nnpm i", "{ npm i; }", "env -u A B=1 nice npm i", "n'p'm i"),
        ],
        [
            *(
                "pnpm i",
                "grep npm a",
                "git commit -m 'a; npm i'",
                "echo npm # ; npm i",
                "which npm",
            ),
            *("cat <<'E'\nnpm i\nE", "command -v npm", "for npm in a; do b; done", "a=(npm yarn)"),
            *("case $a in npm) b;; esac", "npm() { b; }", r'echo "\$(npm i)"', "echo '`npm`'"),
        ],
    ),
    "git push --force": (
        ["git -C a -c b=c push origin --force", "git --no-pager push --force"],
        ["git push --force-with-lease", "git stash push --force", "git push; a --force"],
    ),
    "git push -f": (["git push -uf origin"], ["git push --follow-tags", "git push -- -f"]),
    "git add .": (["git add -v ./", "git add -- ."], ["git add ./a", "git add .github"]),
    "git commit -n": (["git commit -nm a"], ["git commit -m '-n'"]),
    "rm -rf /": (["rm -r -f /", "sudo rm -fr /"], ["rm -r /", "rm -rf /tmp"]),
    "gh pr create --base main": (
        ["gh pr create --base=main", "gh -R a/b pr create --fill --base main"],
        ["gh pr create --base dev --head main", "gh pr list create --base main"],
    ),
    "cargo update$": (["cargo +stable update 2>&1"], ["cargo update -p a", "cargo update -n"]),
    "cargo +nightly": (["cargo +nightly fmt"], ["cargo fmt"]),
    "make test": (["make -j4 lint test"], ["make tests"]),
    "pnpm test": (["pnpm --filter a test"], ["pnpm vitest test"]),
    "git tag v*": (["git tag -a v1 -m a"], ["git tag -l 'v1*'"]),
    "timeout make": (["timeout 5 make"], ["timeout 5 ls && make"]),
    "jest": (["npx -y jest@29", "pnpm exec jest"], ["npx eslint jest"]),
    "pip install": (["python3.12 -m pip install a", "pip3 install a"], ["uv pip install a"]),
    "* --no-verify": (["git push --no-verify"], ["nxm remember --no-verify"]),
}


@pytest.mark.parametrize("pattern", CASES)
def test_a_pattern_stops_what_it_says_and_not_what_only_looks_like_it(pattern):
    patterns.check_pattern(pattern)
    stopped = [
        line
        for lines in CASES[pattern]
        for line in lines
        if any(patterns.stopped(pattern, runs(line)))
    ]
    assert stopped == CASES[pattern][0]


def test_powershell_has_its_own_escapes():
    line = '$a = npm i; if ($b) { & "C:\\Program Files\\yarn.cmd" `\n add }; echo @"\npnpm i\n"@'
    programs = [run.program for run in runs(line, powershell=True)]
    assert ({"npm", "yarn"} <= {*programs}, "pnpm" in programs) == (True, False)


@pytest.mark.parametrize(
    "pattern",
    [
        "*",
        "* *",
        "git 'push",
        "a | b",
        "a > b",
        "a; b",
        "--force",
        "$X",
        "nxm",
        "n*",
        "* forget",
        "$",
    ],
)
def test_a_pattern_that_is_no_command_or_stops_too_much_is_refused(pattern):
    with pytest.raises(NxsError, match="the command pattern"):
        patterns.check_pattern(pattern)


def test_the_files_that_a_line_names_and_writes(tmp_path):
    for name in ("web/(a)/[id].ts", "web/my notes.md", "web/x.ts", "y.ts"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()

    def named(line):
        return [path[len(str(tmp_path)) + 1 :] for path in files.named(runs(line), str(tmp_path))]

    assert named(r"cat web/\(a\)/\[id\].ts web/my\ notes.md") == [
        "web/(a)/[id].ts",
        "web/my notes.md",
    ]
    assert named("(cd web; cat *.ts); cat *.ts '*.ts'") == ["web/x.ts", "y.ts"]
    assert named("git -C web show HEAD:x.ts; wc < y.ts") == ["web/x.ts", "y.ts"]
    assert named("cat web/{x,z}.ts; pytest y.ts::one") == ["web/x.ts", "y.ts"]
    written = files.written(runs("cd web && echo a >> b 2>&1; echo c | tee ../d"), str(tmp_path))
    assert [*written] == [(f"{tmp_path}/web/b", "a", True), (f"{tmp_path}/d", "c", False)]


PIECES = (*"'\"`\\$(){}<>|&;#*=-@ \n\0", "$(", "<<", "$'", "sh -c ", "sudo ", "git ", "cd ", "a")


@settings(max_examples=600)
@given(soup(*PIECES, max_size=25), soup(*PIECES, max_size=5), st.booleans())
def test_no_line_and_no_pattern_makes_the_matcher_fail(line, pattern, powershell):
    started = runs(line, powershell=powershell)
    assert len(started) <= 9 * (len(line) + 1)
    list(files.written(started, "/nowhere"))
    for each in (f"git {pattern}", pattern, "a* -rf *a*a$"):
        try:
            patterns.check_pattern(each)
        except NxsError:
            continue
        assert all(run in started for run in patterns.stopped(each, started))


@pytest.mark.parametrize(
    "piece",
    ["$(", "(", '"', "${", "$((", "<<a ", "sudo ", "eval ", "cd a;", "a=1 ", "-a ", "`", "$'"],
)
def test_a_long_line_takes_steps_in_proportion(piece):
    """With work that grew as the square, this would take minutes."""
    line = f"git {piece * 15_000}; npm i" if piece == "-a " else piece * 15_000
    assert len([*patterns.stopped("git -a x *a*a*b", runs(line))]) == 0
