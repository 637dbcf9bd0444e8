"""Splitting a line of sh or PowerShell into simple commands. Pure, and linear in the line.

Importing tree-sitter takes longer than a whole hook may, and `shlex` forgets what was quoted and
knows neither substitutions nor here-documents. No line is refused: a broken one is read as far as
it makes sense.
"""

import re
from typing import NamedTuple

UNKNOWN = "\0"
"""Stands in a word for what only running the line would tell, such as a variable's value."""

_PLAIN = r"""[^\s\\'"`$;&|<>(){},]++"""
_IN_QUOTES = r"""[^\\"`$]++"""
_REDIRECTION = r"<<<|<<-?|&?>[>|&]?|<[&>]?"
_VARIABLE = r"\$(?:\{[^}$]*+\}|[\w:]++|[@*#?$!-])"


class Word(NamedTuple):
    text: str
    quoted: bool = False
    pattern: str | None = None
    """Where the shell would expand wildcards in it: the same with the quoted ones escaped."""


class SimpleCommand:
    """One simple command. Redirections are no part of its words."""

    def __init__(self, scope: tuple[int, ...] = ()) -> None:
        self.words: list[Word] = []
        self.reads: list[Word] = []
        self.writes: list[tuple[Word, bool]] = []
        """Each file that its output goes to, and whether that is appended."""
        self.text_in: str | None = None
        """A here-document or a here-string."""
        self.fed_by: SimpleCommand | None = None
        """The one before it in a pipe."""
        self.scope = scope
        """The number of the subshell that it runs in, after that of the one around it."""
        self.folder = ""
        """Where `cd` has led by then."""


class _Level:
    """The line itself, a subshell or a substitution, as far as it has been read."""

    def __init__(self, scope: tuple[int, ...], closer: str = "", is_data: bool = False) -> None:
        self.closer = closer
        self.is_data = is_data
        self.command = SimpleCommand(scope)
        self.pieces: list[tuple[str, bool]] = []
        """Of the present word, each with whether it was quoted."""
        self.in_quotes = False
        self.redirection = ""


def split(line: str, *, powershell: bool = False) -> list[SimpleCommand]:
    """In the order in which they would run."""
    return _Reader(line, powershell).read()


class _Reader:
    def __init__(self, line: str, powershell: bool) -> None:
        self._line = line
        self._at = 0
        self._powershell = powershell
        self._escape = "`" if powershell else "\\"
        self._levels = [_Level((0, 0))]
        self._opened = 0
        self._documents: list[tuple[SimpleCommand, str]] = []
        self._commands: list[SimpleCommand] = []

    def read(self) -> list[SimpleCommand]:
        while self._at < len(self._line):
            level = self._levels[-1]
            run = re.compile(_IN_QUOTES if level.in_quotes else _PLAIN).match(self._line, self._at)
            if run and run[0].startswith("#") and not level.pieces:
                self._at = self._end_of("\n", self._at)
            elif run:
                self._add(run[0], len(run[0]), quoted=level.in_quotes)
            else:
                self._sign(level, self._line[self._at])
        while self._levels:
            self._end_command()
            self._levels.pop()
        return self._commands

    def _sign(self, level: _Level, sign: str) -> None:
        after = self._line[self._at + 1 : self._at + 2]
        if sign == self._escape:
            self._escaped(level, after)
        elif self._powershell and sign in "'\"" and level.pieces == [("@", False)]:
            level.pieces.clear()
            self._quoted_until(f"\n{sign}@")  # A here-string.
        elif sign == '"':
            level.in_quotes = not level.in_quotes
            self._add("", 1, quoted=True)
        elif sign == "$":
            self._expansion(level, after)
        elif sign == "`" and level.closer == "`":
            self._close()
        elif sign == "`":
            self._add(UNKNOWN, 0)
            self._open(1, "`")
        elif level.in_quotes or sign == "\\":
            self._add(sign, 1, quoted=level.in_quotes)
        elif sign == "'":
            self._quoted_until("'")
        elif sign in "<>" and after == "(":
            self._add(UNKNOWN, 0)
            self._open(2, ")")
        elif sign in "<>" or sign + after == "&>":
            self._redirect(level)
        elif sign in "()":
            self._bracket(level, sign, after)
        elif sign in "{}," and not self._powershell:
            self._add(sign, 1)
        elif sign in "\n;&|{}":
            self._separate(level, sign, after)
        else:
            self._end_word()
            self._at += 1

    def _escaped(self, level: _Level, sign: str) -> None:
        if sign == "\n" or self._line.startswith("\r\n", self._at + 1):
            self._at = self._end_of("\n", self._at) + 1
        elif level.in_quotes and not self._powershell and sign not in '$`"\\':
            self._add("\\", 1, quoted=True)
        else:
            self._add(sign, 2, quoted=True)

    def _expansion(self, level: _Level, after: str) -> None:
        if self._line.startswith("$((", self._at):
            self._add(UNKNOWN, self._end_of("))", self._at) + 2 - self._at)
        elif after == "(":
            self._add(UNKNOWN, 0)
            self._open(2, ")")
        elif after == "'" and not level.in_quotes:
            found = re.compile(r"(?s)\$'((?:[^\\']|\\.)*+)'?").match(self._line, self._at)
            assert found
            self._add(found[1], len(found[0]), quoted=True)
        elif found := re.compile(_VARIABLE).match(self._line, self._at):
            name = found[0].strip("${}")
            self._add({"PWD": ".", "HOME": "~"}.get(name, UNKNOWN), len(found[0]))
        else:
            self._add("$", 1, quoted=level.in_quotes)

    def _quoted_until(self, closer: str) -> None:
        start = self._at + 1
        end = self._end_of(closer, start)
        self._add(self._line[start:end], end + len(closer) - self._at, quoted=True)

    def _redirect(self, level: _Level) -> None:
        if len(level.pieces) == 1 and level.pieces[0][0] in (*"0123456789", "*"):
            level.pieces.clear()  # The number of a stream.
        self._end_word()
        found = re.compile(_REDIRECTION).match(self._line, self._at)
        assert found
        is_comparison = level.command.words[:1] == [Word("[[", False, "[[")]
        level.redirection = "" if is_comparison else found[0]
        self._at = found.end()

    def _bracket(self, level: _Level, sign: str, after: str) -> None:
        if sign == ")" and level.closer == ")":
            self._close()
        elif sign == ")" or after == ")":  # What came before is a case, or a function's name.
            level.pieces.clear()
            level.command = SimpleCommand(level.command.scope)
            self._at += 1 if sign == ")" else 2
        else:
            is_array = bool(level.pieces) and level.pieces[-1][0].endswith("=")
            self._open(1, ")", is_data=is_array or after == "(" or level.is_data)

    def _separate(self, level: _Level, sign: str, after: str) -> None:
        before = level.command
        self._end_command()
        self._at += 2 if sign + after in ("||", "|&") else 1
        if sign == "|" and after != "|":
            level.command.fed_by = before
        elif sign == "\n":
            level.command.fed_by = None if before.words else before.fed_by
            self._read_documents()

    def _read_documents(self) -> None:
        for command, closer in self._documents:
            lines = []
            while self._at < len(self._line):
                end = self._end_of("\n", self._at)
                text, self._at = self._line[self._at : end], end + 1
                if text.strip() == closer:
                    break
                lines.append(f"{text}\n")
            command.text_in = "".join(lines)
        self._documents.clear()

    def _open(self, length: int, closer: str, is_data: bool = False) -> None:
        self._opened += 1
        around = self._levels[-1].command.scope[-1]
        self._levels.append(_Level((around, self._opened), closer, is_data))
        self._at += length

    def _close(self) -> None:
        self._end_command()
        self._levels.pop()
        self._at += 1

    def _add(self, text: str, length: int, quoted: bool = False) -> None:
        self._levels[-1].pieces.append((text, quoted))
        self._at += length

    def _end_word(self) -> None:
        level = self._levels[-1]
        if not level.pieces:
            return
        word, command = _word(level.pieces, self._powershell), level.command
        how, level.redirection, level.pieces = level.redirection, "", []
        if not how:
            command.words.append(word)
        elif how == "<<<":
            command.text_in = word.text
        elif how.startswith("<<"):
            self._documents.append((command, word.text))
        elif how == "<":
            command.reads.append(word)
        elif not (how.endswith("&") and word.text.strip("0123456789-") == ""):
            if self._powershell:  # It takes a backslash for a separator on every system.
                word = word._replace(text=word.text.replace("\\", "/"))
            command.writes.append((word, ">>" in how))

    def _end_command(self) -> None:
        self._end_word()
        level = self._levels[-1]
        command, level.command = level.command, SimpleCommand(level.command.scope)
        level.redirection = ""
        if not level.is_data and (command.words or command.reads or command.writes):
            self._commands.append(command)

    def _end_of(self, closer: str, start: int) -> int:
        end = self._line.find(closer, start)
        return len(self._line) if end < 0 else end


def _word(pieces: list[tuple[str, bool]], powershell: bool) -> Word:
    """In PowerShell it is the command that expands a wildcard, so quotes do not keep it."""
    text, is_quoted = "".join(piece for piece, _ in pieces), any(quoted for _, quoted in pieces)
    bare = text if powershell else "".join(piece for piece, quoted in pieces if not quoted)
    if not any(sign in bare for sign in "*?[{"):
        return Word(text, is_quoted)
    escaped = (
        re.sub(r"[*?[]", r"[\g<0>]", piece) if quoted and not powershell else piece
        for piece, quoted in pieces
    )
    return Word(text, is_quoted, "".join(escaped))
