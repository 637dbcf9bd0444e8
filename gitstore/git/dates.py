"""A point in the past as people type it.

Git's own reading passes over any word that it does not know and takes the number before it for a
day of the month. So git gets only the forms that it reads whole.
"""

import re
from datetime import datetime

from gitstore.base.errors import NxsError
from gitstore.base.text import normal
from gitstore.base.times import now_ms

from .repository import Repository

_LAST_SECOND = 2**37
_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86400,
    "w|wks?|weeks?": 7 * 86400,
}
_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_COUNT = rf"\d{{1,9}}(?:\.\d+)?|(?:an?|last|{'|'.join(_NUMBERS)})\b"
_SPAN = rf"({_COUNT})[ ._]?({'|'.join(_UNITS)})(?![a-z])"
_MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?"),
    *("aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_MONTH = "|".join(_MONTHS)
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_CLOCK = (
    r"(?:(?:[01]?\d|2[0-3])(?::[0-5]\d){1,2}(?: ?[ap]m)?|(?:0?[1-9]|1[0-2]) ?[ap]m|noon|midnight)"
)
_DATE = (
    rf"yesterday|last {_WEEKDAY}"
    rf"|(?:\d{{1,3}}|last|{'|'.join(_NUMBERS)})[ .](?:month|year)s?(?:[ .]ago)?"
    rf"|(?:(?:mon|tue|wed|thu|fri|sat|sun),? )?"
    rf"(?:(?:{_MONTH}) {_DAY}|{_DAY} (?:{_MONTH}))(?:,? \d{{4}})?"
    rf"|\d{{4}}[./](?:0?[1-9]|1[0-2])[./]{_DAY}|{_DAY}\.(?:0?[1-9]|1[0-2])\.\d{{4}}"
)
_GITS = rf"(?:{_DATE})(?: (?:at )?{_CLOCK}(?: \d{{4}})?(?: (?:[+-]\d{{4}}|utc|gmt))?)?|{_CLOCK}"


def seconds_at(repo: Repository, when: str) -> int:
    """A date without a time means the start of that day, in the local zone."""
    text, now = " ".join(normal(when, "the time").lower().split()), now_ms() // 1000
    if text == "today":
        text = datetime.fromtimestamp(now).date().isoformat()
    if re.fullmatch(_WEEKDAY, text):
        text = f"last {text}"
    if text == "now":
        seconds: float | None = now
    elif re.fullmatch(r"@\d+|\d{9,11}", text):
        seconds = int(text[:20].removeprefix("@"))
    elif re.fullmatch(rf"(?:{_SPAN}(?:,? and |, |[ .])?)+(?:ago)?", text[:200]):
        seconds = now - sum(_span(*found) for found in re.findall(_SPAN, text))
    elif re.fullmatch(_GITS, text):
        seconds = _as_git_reads(repo, text, now) if _is_in_calendar(text, now) else None
    else:
        seconds = _iso(text)
    if seconds is None:
        raise NxsError(
            "validation",
            f"{when!r} cannot be read as a time",
            remedy='give one such as 90m, 1h, 2d, 1w, "2 hours ago", yesterday or 2026-06-20',
        )
    return max(0, min(int(seconds), _LAST_SECOND))


def _span(count: str, unit: str) -> float:
    seconds = next(size for names, size in _UNITS.items() if re.fullmatch(names, unit))
    if count[0].isdigit():
        return float(count) * seconds
    return (_NUMBERS.index(count) if count in _NUMBERS else 1) * seconds


def _iso(text: str) -> float | None:
    try:
        return datetime.fromisoformat(re.sub(" (utc|gmt)$", "z", text).upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _is_in_calendar(text: str, now: int) -> bool:
    """Git lets a day that its month lacks run over into the next."""
    if found := re.match(r"(\d{4})[./](\d+)[./](\d+)", text):
        year, month, day = map(int, found.groups())
    elif found := re.match(r"(\d+)\.(\d+)\.(\d{4})", text):
        day, month, year = map(int, found.groups())
    elif found := re.search(rf"\b({_MONTH})\b", text):
        month = [name[:3] for name in _MONTHS].index(found[1][:3]) + 1
        day = int(re.findall(r"\d+", text)[0])
        years = re.findall(r" (\d{4})\b", text)
        year = int(years[0]) if years else datetime.fromtimestamp(now).year
    else:
        return True
    try:
        datetime(year, month, day)
    except ValueError:
        return False
    return True


def _as_git_reads(repo: Repository, text: str, now: int) -> int | None:
    is_relative = re.search("yesterday|month|year", text)
    if not is_relative and not re.search(_CLOCK, text):
        text += " 00:00:00"  # Git would take the present time of day.
    asked = repo.git(
        *("-c", f"nxs.since={text}", "config", "--type=expiry-date", "nxs.since"),
        env={"GIT_TEST_DATE_NOW": str(now)},
        check=False,
    )
    return int(asked.text) if asked.text.isdecimal() else None
