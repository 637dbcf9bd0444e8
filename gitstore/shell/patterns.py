"""Command patterns: words as people say them, matched against one program's run. All pure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitstore.base.errors import NxsError

from .files import TEXT_FLAGS
from .lexer import UNKNOWN, Word, split
from .line import OURS, Run, name_of, unversioned

# Their first operand is no subcommand.
_WITHOUT_SUBCOMMANDS = frozenset(
    """make gmake rake just mvn mvnw gradle gradlew ninja tox nox rm rmdir cp mv cat ls touch mkdir
    chmod chown kill killall pkill curl wget ssh scp rsync sed grep find tar pytest""".split()
)
# What follows one of these is a subcommand again.
_NESTING_PROGRAMS = ("gh", "glab", "aws", "az", "gcloud")
_GROUPS = frozenset(
    """run compose pip tool stash worktree remote submodule system volume image container network
    mod state workspace rollout""".split()
)
# Their flags are whole words after one hyphen, and no cluster of letters.
_WITHOUT_CLUSTERS = ("find", "go", "java", "terraform", "tofu", "ffmpeg", "xcodebuild", "gcc")
_GITS_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_NO_SYNTAX = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 -_./"
_OUR_CALLS = (
    "nxm remember text --key key --introduction line",
    "nxm classify key",
    "nxm recall key",
    "nxm forget key",
    "nxs prime",
    "nxs sync",
)


class Pattern(NamedTuple):
    program: str
    words: list[str]
    ends: bool
    """Nothing more may follow."""


class _Argument(NamedTuple):
    text: str
    is_flag: bool
    after: str
    """The flag of which it may be the value."""
    is_value: bool


def parse(text: str) -> Pattern:
    """Refuses what is no single command."""
    body = text.strip().removesuffix("$")
    # A hook reads each pattern of a program anew, and most need no lexer.
    words = body.split() if body and not body.strip(_NO_SYNTAX) else _words_of(body)
    if words is None:
        raise _refusal(text, "is not the words of one command", "give one, such as 'git add .'")
    if not words or not words[0] or words[0].startswith("-") or "=" in words[0]:
        raise _refusal(text, "does not start with a program", "name one, or * for any")
    return Pattern(words[0], words[1:], body != text.strip())


def _words_of(body: str) -> list[str] | None:
    """None unless it is a single command that shows all its words."""
    commands = split(body) if _is_closed(body) else []
    words = [word.text for command in commands for word in command.words]
    if len(commands) != 1 or commands[0].reads or commands[0].writes or UNKNOWN in "".join(words):
        return None
    return words


def check_pattern(text: str) -> str:
    pattern = parse(text)
    if not "".join([pattern.program, *pattern.words]).strip("*"):
        raise _refusal(text, "would stop every command", "name a program or a flag")
    calls = (Run(command, command.words) for call in _OUR_CALLS for command in split(call))
    is_named = pattern.program.strip("*") and any(_is_program(pattern.program, n) for n in OURS)
    if is_named or any(_matches(pattern, call) for call in calls):
        raise _refusal(text, "would stop nxs itself", "guard other commands")
    return text


def program_of(text: str) -> str:
    """What a run's program is called if it can match; or * where that cannot be told."""
    program = parse(text).program
    return "*" if "*" in program else name_of(program)


def names_of(run: Run) -> set[str]:
    """Each `program_of` a pattern that may match."""
    return {run.program, unversioned(run.program), "*"}


def stopped(text: str, runs: Sequence[Run]) -> Iterator[Run]:
    pattern = parse(text)
    return (run for run in runs if run.words and run.program not in OURS and _matches(pattern, run))


def _matches(pattern: Pattern, run: Run) -> bool:
    if not _is_program(pattern.program, run.words[0].text):
        return False
    arguments = [*_arguments(run.words[1:], run.program)]
    clusters = run.program not in _WITHOUT_CLUSTERS
    flags = [word for word in pattern.words if _is_flag(word)]
    used: set[int] = set()
    for flag in flags:
        if not (places := _places_of(flag, arguments, clusters)):
            return False
        used |= places
    previous, said = -1, ""
    in_place = not run.wraps and run.program not in _WITHOUT_SUBCOMMANDS
    for word, before in zip(pattern.words, ["", *pattern.words], strict=False):
        if _is_flag(word):
            continue
        if _is_flag(before):
            at, in_place = _after_flag(word, before, arguments, flags, previous), False
        else:
            nests = run.program in _NESTING_PROGRAMS or said in _GROUPS
            in_place = in_place and word[:1].isalpha() and "/" not in word and (not said or nests)
            at = _operand(word, arguments, previous, in_place)
        if at is None:
            return False
        used.add(at)
        previous, said = previous if _is_flag(before) else at, word
    # What stands before a subcommand is the program's own, as in `cargo +stable update`.
    start = min(used, default=0) if said else 0
    return not pattern.ends or all(at in used for at in range(start, len(arguments)))


def _is_program(wanted: str, typed: str) -> bool:
    if "/" not in wanted:
        name = name_of(typed)
        return _fits(name_of(wanted), name) or _fits(name_of(wanted), unversioned(name))
    wanted, path = wanted.removeprefix("./"), typed.replace("\\", "/")
    return _fits(wanted, path) or _fits(f"*/{wanted.lstrip('/')}", path)


def _arguments(words: Sequence[Word], program: str) -> Iterator[_Argument]:
    flag, has_operand, are_operands = "", False, False
    for text, quoted, _ in words:
        is_value = bool(flag) and (quoted or flag in TEXT_FLAGS) and flag != "--"
        if program == "git" and not has_operand:
            is_value = flag in _GITS_VALUED
            flag = flag if is_value else ""
        is_flag = _is_flag(text) and not are_operands and not (is_value and quoted)
        yield _Argument(text, is_flag, "" if is_flag else flag, is_value and not is_flag)
        # After a runner's two hyphens come the flags of what it runs.
        are_operands = are_operands or (text == "--" and program in ("git", "rm", "grep"))
        has_operand = has_operand or not (is_flag or is_value)
        flag = text if is_flag and "=" not in text and text != "--" else ""


def _is_flag(word: str) -> bool:
    return len(word) > 1 and word[0] in "-+"


def _places_of(flag: str, arguments: Sequence[_Argument], clusters: bool) -> set[int]:
    """`-f` is in `-uf`, and `-rf` in `-f -r`."""
    name, _, value = flag.partition("=")
    places = set()
    for at, argument in enumerate(arguments):
        given = argument.text
        if argument.is_flag and (_fits(flag, given) or _fits(flag, given.partition("=")[0])):
            places.add(at)
        elif value and argument.after == name and _fits(value, given):
            places |= {at - 1, at}
    if places or not (clusters and _letters(flag)):
        return places
    held = {
        at: _letters(argument.text) for at, argument in enumerate(arguments) if argument.is_flag
    }
    wanted = set(_letters(flag))
    if not wanted <= set("".join(held.values())):
        return set()
    return {at for at, letters in held.items() if wanted & set(letters)}


def _letters(flag: str) -> str:
    """Those of a cluster, up to the value that may be attached to it."""
    letters = flag[1:6] if flag.startswith("-") else ""
    end = next((at for at, sign in enumerate(letters) if not sign.isalpha()), len(letters))
    return letters[:end] if end == len(flag) - 1 or end < 3 else letters[:1]


def _after_flag(
    word: str, flag: str, arguments: Sequence[_Argument], flags: Sequence[str], previous: int
) -> int | None:
    """It is the flag's value, or else an operand that no other flag may have taken."""
    letters = set("".join(map(_letters, flags)))
    for at, (text, is_flag, after, _) in enumerate(arguments):
        if is_flag:
            found = _fits(f"{flag}={word}", text) or (len(flag) == 2 and _fits(flag + word, text))
        elif after:
            is_ours = any(_fits(each, after) for each in flags) or letters & set(_letters(after))
            found = bool(is_ours) and _is_operand(word, text)
        else:
            found = at > previous and _is_operand(word, text)
        if found:
            return at
    return None


def _operand(
    word: str, arguments: Sequence[_Argument], previous: int, in_place: bool
) -> int | None:
    for at in range(previous + 1, len(arguments)):
        text, is_flag, after, is_value = arguments[at]
        if is_flag or is_value:
            continue
        if _is_operand(word, text):
            return at
        if in_place and not after.startswith("-"):
            break
    return None


def _is_operand(word: str, text: str) -> bool:
    """`dist` is also `./dist/`, and a branch the end of a refspec."""
    bare = text.removeprefix("./").removesuffix("/") or text[:1]
    target = text.removeprefix("HEAD:").removeprefix("refs/heads/")
    return any(_fits(word, each) for each in (text, bare, target))


def _fits(pattern: str, text: str) -> bool:
    """`*` stands for any run of characters. Nothing is tried twice."""
    first, *rest = pattern.split("*")
    if not rest:
        return pattern == text
    at, end = len(first), len(text) - len(rest[-1])
    if not (text.startswith(first) and text.endswith(rest[-1]) and at <= end):
        return False
    for piece in rest[:-1]:
        if (at := text.find(piece, at, end)) < 0:
            return False
        at += len(piece)
    return True


def _is_closed(text: str) -> bool:
    """Whether a word that followed would be one more argument."""
    commands = split(f"{text} end")
    return len(commands) == 1 and commands[0].words[-1:] == [Word("end")]


def _refusal(text: str, problem: str, remedy: str) -> NxsError:
    return NxsError("validation", f"the command pattern {text!r} {problem}", remedy=remedy)
