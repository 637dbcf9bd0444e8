"""What an agent's screen says about it, and what stands in its input box.

Only the bottom of the screen counts: the transcript above it may quote any of these phrases.
"""

import re
from collections.abc import Iterator

_BUSY = r"esc (twice )?to interrupt|guide devin while it works"
_SPINNER = r"[\u2801-\u28ff] working\b|^\W*working\.\.\."
_KEY_HINT = r"enter(/esc)? (to )?(confirm|continue|select)\b|esc to cancel|[(\[]y/n[)\]]\W*$"
_QUESTION = r"do you want to|would you like to|^(?>.*?allow ).*\?|trust "
_CHOICE = r"^\W*[❯›>→]\s*(\d\.\s|yes\b|no\b)"
_TRUST = r"trust this folder|you created or one you trust|do you trust the (files|contents)"
_PROVIDER = (
    r"rate.?limit|overloaded|unauthorized|fetch failed|econnrefused|usage limit"
    r"|too many requests|connection error"
)
_ESCAPE = re.compile(r"\x1b\[([0-9;:]*)m|\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_RULE = re.compile(r"\s*[╭╰┌└]?[─━]{2}.*[─━]{3}[╮╯┐┘]?\s*")
_MARKER = re.compile(r"[\s│┃]*[>›❯❭](?:\s|$)")
_ANY_PROMPT = re.compile(r"\W*+(?:\w++ ?[>›❯:]\s*)?")
_PASTED = re.compile(r"\[pasted[^\]]{0,80}\]", re.I)
# For a screen that is captured without its styles.
_HINTS = re.compile(
    r'ask codex to do anything|try ".*"|guide devin while it works|press up to edit queued.*', re.I
)
# A status line and a few hints may stand below the box.
_MOST_BELOW = 8


def _bottom(screen: str, count: int) -> list[str]:
    return [line.strip() for line in screen.splitlines() if line.strip()][-count:]


def _shows(pattern: str, screen: str, count: int) -> bool:
    return any(re.search(pattern, line, re.I) for line in _bottom(screen, count))


def is_busy(screen: str) -> bool:
    # Above the input box, the phrase must be part of a status line: `(3s • esc to interrupt)`.
    return _shows(_BUSY, screen, 3) or _shows(rf"[(·•]\s*({_BUSY})|{_SPINNER}", screen, 10)


def is_dialog(screen: str) -> bool:
    if _shows(_KEY_HINT, screen, 2):
        return True
    return _shows(_CHOICE, screen, 6) and _shows(_QUESTION, screen, 20)


def asks_for_trust(screen: str) -> bool:
    return bool(re.search(_TRUST, " ".join(screen.replace("│", " ").lower().split())))


def provider_error(screen: str) -> str | None:
    found = [line for line in _bottom(screen, 14) if re.search(_PROVIDER, line, re.I)]
    return found[-1][:200] if found else None


def holds(screen: str, prompt: str, lines: int = 1000) -> bool:
    """Whether the end of `prompt` is on the screen, however it is wrapped or boxed."""
    shown = "".join(_bottom(screen, lines))
    return _letters(prompt)[-12:] in _letters(shown) or "[pasted" in shown.lower()


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)


def last_words(screen: str) -> str:
    """The end of a screen on one line, for quoting in a message."""
    return " ".join(screen.split())[-600:]


def typed(screen: str) -> str | None:
    """The text in the box, without any grey hint. None where no box can be made out."""
    rows = [row for row in _rows(screen) if row[0].strip()]
    shown = [plain for plain, _ in rows]
    rules = [number for number, line in enumerate(shown) if _RULE.fullmatch(line)]
    marked = [number for number, line in enumerate(shown) if _MARKER.match(line)]
    lowest = len(shown) - 1 - _MOST_BELOW
    if len(rules) > 1 and rules[-1] >= lowest and max(marked, default=0) < rules[-1]:
        box = rows[rules[-2] + 1 : rules[-1]]
    elif marked and marked[-1] >= lowest:
        box = _continued(list(_rows(screen)))
    else:
        return None
    lines = [solid for _, solid in box]
    if box and (marker := _MARKER.match(box[0][0])):
        lines[0] = lines[0][marker.end() :]
    text = " ".join(" ".join(lines).replace("│", " ").replace("┃", " ").split())
    return "" if "\x1b" not in screen and _HINTS.fullmatch(text) else text


def holds_more_than(screen: str, line: str) -> bool:
    """After `line` was typed: whether Enter would submit anything else with it."""
    ours = _squeezed(line)
    if box := _squeezed(typed(screen) or ""):
        # A narrow box shows only the end of a long line, and a command gets a description.
        if box in ours or _PASTED.fullmatch(box) or (ours[0] == "/" and box.startswith(ours)):
            return False
        if ours[-12:] in box or _PASTED.search(box):
            return True
    # With no box to go by, only a prompt sign may stand before the line on its row.
    start = line[:20]
    rows = [plain for plain, _ in _rows(screen) if start in plain]
    return bool(rows) and not _ANY_PROMPT.fullmatch(rows[-1].rpartition(start)[0])


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _continued(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The last row with a prompt sign, and the indented rows that follow it without a gap."""
    start = end = max(number for number, row in enumerate(rows) if _MARKER.match(row[0]))
    while end + 1 < len(rows) and rows[end + 1][0].startswith("  ") and rows[end + 1][0].strip():
        end += 1
    return rows[start : end + 1]


def _rows(screen: str) -> Iterator[tuple[str, str]]:
    """Each row as it reads, and with blanks in place of what is dim or grey."""
    style: set[str] = set()
    for row in screen.split("\n"):
        plain: list[str] = []
        solid: list[str] = []
        under_cursor = False
        for number, part in enumerate(_ESCAPE.split(row)):
            if number % 2:
                style = style if part is None else _styled(style, part)
            elif part:
                faint = bool(style & {"dim", "grey"})
                # An agent draws its cursor over the first letter of a hint.
                if faint and under_cursor and part.strip():
                    solid[-1] = " "
                under_cursor = "inverse" in style and len(part) == 1
                plain.append(part)
                solid.append(" " * len(part) if faint else part)
        yield "".join(plain), "".join(solid)


def _styled(style: set[str], parameters: str) -> set[str]:
    style = set(style)
    codes = iter(int(code[:4] or 0) for code in re.split("[;:]", parameters.replace("::", ":")))
    for code in codes:
        if code in (38, 48, 58):
            colour = [next(codes, 0) for _ in range(3 if next(codes, 0) == 2 else 1)]
            if code == 38:
                style = style | {"grey"} if _is_grey(colour) else style - {"grey"}
        elif code == 0:
            style = set()
        elif code in (2, 7, 90):
            style.add({2: "dim", 7: "inverse", 90: "grey"}[code])
        elif code in (22, 27):
            style.discard("dim" if code == 22 else "inverse")
        elif 30 <= code <= 39 or 91 <= code <= 97:
            style.discard("grey")
    return style


def _is_grey(colour: list[int]) -> bool:
    if len(colour) == 1:
        return colour[0] == 8 or 240 <= colour[0] <= 248
    return max(colour) - min(colour) < 16 and 80 <= colour[0] <= 170
