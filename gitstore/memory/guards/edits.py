"""An edit that has yet to be made, and whether it would leave more of some text in its file."""

import os
from typing import NamedTuple

_LARGEST_FILE = 8 * 1024 * 1024


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class Edit(NamedTuple):
    """`whole` is what the file is to hold, where that is given. A deletion has neither part."""

    path: str
    replacements: tuple[Replacement, ...] = ()
    whole: str | None = None

    def texts(self) -> tuple[str, str]:
        """The file before and afterwards; or where the old parts are not found, only the parts."""
        before = after = _content(self.path) if self.replacements or self.whole else ""
        if self.whole is not None:
            return before, self.whole
        for old, new, everywhere in self.replacements:
            if not old or old not in after:
                olds, news, _ = zip(*self.replacements, strict=True)
                return "\n".join(olds), "\n".join(news)
            after = after.replace(old, new, -1 if everywhere else 1)
        return before, after


def _content(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(_LARGEST_FILE)
