"""Recognising erased texts in files and in other ops."""

import re
from collections.abc import Iterable

from gitstore.base.text import normalized
from gitstore.log import Log
from gitstore.log.erase.copies import LONG_LINE, MARK, TELLING, telling_credentials, texts_of
from gitstore.log.ops import Op


class Texts:
    """What these ops have lost: each text, its long lines, and the credentials in it.

    A part that an entity has anyway, in the values of other ops, is not looked for in files.
    """

    def __init__(self, log: Log, lost: Iterable[Op]) -> None:
        self._whole: set[str] = set()
        self._credentials: set[str] = set()
        parts: set[str] = set()
        lost = list(lost)
        erased = {(op.stamp, name) for op in lost for name in op.set}
        for op in lost:
            entity = log.entity(op.module, op.key)
            standing = [
                _with_lf(write.value)
                for name, register in (entity.registers.items() if entity else ())
                for write in register.writes
                if isinstance(write.value, str) and (write.stamp, name) not in erased
            ]
            for text in texts_of(op).values():
                self._whole.add(text)
                self._credentials.update(telling_credentials(text))
                lines = (line.strip() for line in text.split("\n"))
                candidates = {text, *(line for line in lines if len(line) >= LONG_LINE)}
                parts |= {p for p in candidates if not any(_occurs(p, kept) for kept in standing)}
        self._parts = sorted(parts | self._credentials, key=len, reverse=True)
        self._plain_parts = {*map(_plain, parts)}
        self._telling = [*self._credentials, *(t for t in self._whole if len(t) >= TELLING)]

    def __bool__(self) -> bool:
        return bool(self._whole)

    def are_in(self, content: str | bytes | None) -> bool:
        text = content.decode(errors="replace") if isinstance(content, bytes) else content or ""
        text = _plain(text)
        return any(part in text for part in self._credentials) or any(
            _occurs(part, text) for part in self._plain_parts
        )

    def are_in_op(self, op: Op) -> bool:
        """Whether it has a whole text or a credential, and not merely a line in common."""
        return any(
            text in self._whole or any(part in text for part in self._telling)
            for text in texts_of(op).values()
        )

    def struck_from(self, content: bytes) -> bytes:
        text = self._struck(content.decode(errors="surrogateescape"))
        if self.are_in(text):
            text = self._struck(_plain(text))
        return text.encode(errors="surrogateescape")

    def _struck(self, text: str) -> str:
        for part in self._parts:
            for form in (part, part.replace("\n", "\r\n"), _plain(part)):
                if len(part) >= TELLING or part in self._credentials:
                    text = text.replace(form, MARK)
                elif form in text:
                    text = re.sub(_as_field(form), MARK, text)
        return text


def _occurs(part: str, text: str) -> bool:
    return part in text and (len(part) >= TELLING or bool(re.search(_as_field(part), text)))


def _as_field(part: str) -> str:
    return rf'(?m)(?:^|(?<=: )|(?<=")){re.escape(part)}(?=[ \t\r]*$|")'


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _plain(text: str) -> str:
    """An editor may have changed line ends, accents and spaces."""
    return normalized("NFKD", _with_lf(text))
