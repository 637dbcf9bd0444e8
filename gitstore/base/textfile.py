"""Text that a user has saved or piped: decoding it, and changing a file in its own encoding."""

import codecs
import contextlib
import os
import stat
import time
from typing import BinaryIO, NamedTuple

from .errors import NxsError
from .files import StrPath, write_atomic

_LIMIT_VARIABLE = "NXS_MAX_INPUT_MIB"
_DEFAULT_MIB = 256
_MIB = 2**20

_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def decode(data: bytes, source: str) -> str:
    """Text from UTF-8, or from UTF-16 with a BOM. The BOM is dropped; line ends are kept."""
    wide = data.startswith(_WIDE)
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        name = "UTF-16" if wide else "UTF-8"
        raise NxsError(
            "validation",
            f"{source} is not valid {name} (byte {error.start})",
            remedy="save it as UTF-8",
        ) from None
    if "\0" in text:
        raise NxsError(
            "validation",
            f"{source} holds a NUL byte, so it is binary or UTF-16 without a BOM",
            remedy="save it as UTF-8",
        )
    return text


def check_size(size: int, source: str) -> None:
    """Refuse more than one command may read. Working on it takes many times that in memory."""
    if size > (limit := _input_limit()):
        raise NxsError(
            "validation",
            f"{source} holds more than the limit of {limit // _MIB} MiB",
            remedy=f"check that it is the right one; if so, split it, or raise {_LIMIT_VARIABLE}",
        )


def read_capped(stream: BinaryIO, source: str, extra: int = 0) -> bytes:
    """All of a stream, within the input limit and `extra` bytes. A file's size is known unread."""
    size = 0
    with contextlib.suppress(OSError, AttributeError):  # A stream in memory has no descriptor.
        if stat.S_ISREG((found := os.fstat(stream.fileno())).st_mode):
            check_size((size := found.st_size - stream.tell()) - extra, source)
    pieces = _pieces(stream, _input_limit() + extra + 1, max(size, _MIB))
    check_size(sum(map(len, pieces)) - extra, source)
    return b"".join(pieces)


def _input_limit() -> int:
    given = os.environ.get(_LIMIT_VARIABLE, "").strip() or str(_DEFAULT_MIB)
    if not (given.isdecimal() and len(given) < 20 and int(given)):
        raise NxsError(
            "validation",
            f"{_LIMIT_VARIABLE} is '{given}'",
            remedy="unset it, or give a whole number of MiB, such as 1024",
        )
    return int(given) * _MIB


def _pieces(stream: BinaryIO, most: int, step: int = _MIB) -> list[bytes]:
    """Up to `most` bytes. One `read` would set all that memory aside at once."""
    pieces: list[bytes] = []
    while most and (piece := stream.read(min(most, step))) != b"":
        if piece is None:  # A pipe that its maker has left non-blocking is empty for now.
            time.sleep(0.01)
            continue
        pieces.append(piece)
        most -= len(piece)
    return pieces


def read_stream(stream: BinaryIO, source: str, limit: int | None = None) -> str:
    """The stream's text with its line ends, within `limit` bytes or else the input limit."""
    if limit is None:
        return decode(read_capped(stream, source), source)
    most = limit + 64  # A BOM and final newlines do not count.
    data = b"".join(_pieces(stream, most + 1))
    if data.startswith(_WIDE):
        data += b"".join(_pieces(stream, most))
        most *= 2
    if len(data) > most:
        raise NxsError(
            "validation",
            f"{source} holds more than the limit of {limit} bytes",
            remedy="shorten it",
        )
    return decode(data, source)


def read_text(path: StrPath, limit: int | None = None) -> str:
    """A file's text, with CRLF turned into LF."""
    with open(path, "rb") as file:
        return read_stream(file, os.fspath(path), limit).replace("\r\n", "\n")


class TextFile(NamedTuple):
    path: str
    """Where the bytes are, past any symlink."""
    text: str | None
    """None where there is no file."""
    bom: bytes = b""

    def write(self, text: str) -> None:
        write_atomic(self.path, self.bom + text.encode(_BOMS.get(self.bom, "utf-8")))


def path_within(root: str, name: str) -> str:
    """A symlink is followed only within the work tree, since it may have come with a clone."""
    path = os.path.realpath(os.path.join(root, name))
    inner = path.removeprefix(os.path.join(root, ""))
    if inner == path or ".git" in inner.lower().split(os.sep):
        raise NxsError(
            "validation",
            f"{name} leads out of the project by a symlink",
            remedy="make it a plain file",
        )
    if os.path.lexists(path) and not os.path.isfile(path):
        raise NxsError("validation", f"{name} is not a plain file", remedy="move it out of the way")
    return path


def load(root: str, name: str) -> TextFile:
    path = path_within(root, name)
    if not os.path.exists(path):
        return TextFile(path, None)
    with open(path, "rb") as file:
        data = read_capped(file, name)
    return TextFile(path, decode(data, name), next(filter(data.startswith, _BOMS), b""))
