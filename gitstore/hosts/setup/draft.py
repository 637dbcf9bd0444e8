"""The project's files with set-up's edits, which are all worked out before any is written."""

import contextlib
import json
import os

from gitstore.base import textfile
from gitstore.base.files import read_bytes, write_atomic
from gitstore.git.repository import Repository

from .pieces import Piece, State


class Edits:
    def __init__(self, repo: Repository) -> None:
        self._root = repo.root
        self._files: dict[str, textfile.TextFile] = {}
        self._edited: dict[str, str | None] = {}
        # Only a hint: without it, removal also clears away a container that was empty before.
        self._hints = os.path.join(repo.git_dir, "nxs", "setup.json")
        self._depths: dict[str, int] = {}
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            hints = json.loads(read_bytes(self._hints) or b"{}")
            self._depths = {label: int(depth) for label, depth in hints.items()}

    def file(self, name: str) -> textfile.TextFile:
        """As it was found."""
        if name not in self._files:
            self._files[name] = textfile.load(self._root, name)
        return self._files[name]

    def state(self, piece: Piece) -> State:
        return piece.state(self._text(piece))

    def add(self, piece: Piece) -> None:
        """Or bring it up to date."""
        text = self._text(piece)
        if piece.state(text) == "missing":
            self._depths[_label(piece)] = piece.depth(text)
        self._edited[piece.file] = piece.add(text)

    def remove(self, piece: Piece) -> None:
        depth = self._depths.pop(_label(piece), 0)
        self._edited[piece.file] = piece.remove(self._text(piece) or "", depth)

    def _text(self, piece: Piece) -> str | None:
        return self._edited.get(piece.file, self.file(piece.file).text)

    def save(self) -> bool:
        if self._edited:
            write_atomic(self._hints, json.dumps(self._depths).encode(), shared=True)
        for name, text in self._edited.items():
            file = self._files[name]
            if text is not None:
                file.write(text)
                continue
            os.unlink(file.path)
            folder = os.path.dirname(file.path)
            while folder != self._root and not os.listdir(folder):
                os.rmdir(folder)
                folder = os.path.dirname(folder)
        return bool(self._edited)


def _label(piece: Piece) -> str:
    return f"{piece.file}: {piece.what}"
