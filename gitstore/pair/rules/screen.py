"""What an agent's screen says about it.

Only the bottom of the screen counts: the transcript above it may quote any of these phrases.
"""

import re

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
