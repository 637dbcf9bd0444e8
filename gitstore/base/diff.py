"""Diffs in time proportional to their texts."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate

# Steps of difflib's search. Hand-written texts of some thousand lines need fewer.
_FREE_STEPS = 1_000_000
_STEPS_PER_LINE = 5


def unified(old: Sequence[str], new: Sequence[str], context: int) -> Iterator[str]:
    """The hunks, as `difflib` prints them. For very repetitive texts they may be coarser."""
    for group in _Rationed(old, new).get_grouped_opcodes(context):
        first, last = group[0], group[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for tag, old_start, old_end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def matching(old: list[str], new: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    """Both in stretches: whether one is the same in each, and what each has there."""
    for tag, old_start, old_end, new_start, new_end in _Rationed(old, new).get_opcodes():
        yield tag == "equal", old[old_start:old_end], new[new_start:new_end]


def _span(start: int, end: int) -> str:
    if end - start == 1:
        return str(end)
    return f"{min(start + 1, end)},{end - start}"


class _Rationed(SequenceMatcher[str]):
    """Difflib's search is cubic at worst. Where its ration is spent, only equal ends match."""

    b2j: dict[str, list[int]]

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new
        self._steps_before = [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in old)]
        self._steps_left = _FREE_STEPS + _STEPS_PER_LINE * (len(old) + len(new))

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        old, new = self._old, self._new
        ahi, bhi = len(old) if ahi is None else ahi, len(new) if bhi is None else bhi
        steps = self._steps_before[ahi] - self._steps_before[alo]
        if steps <= self._steps_left:
            self._steps_left -= steps
            return super().find_longest_match(alo, ahi, blo, bhi)
        most = min(ahi - alo, bhi - blo)
        if head := next((n for n in range(most) if old[alo + n] != new[blo + n]), most):
            return Match(alo, blo, head)
        tail = next((n for n in range(most) if old[ahi - 1 - n] != new[bhi - 1 - n]), most)
        return Match(ahi - tail, bhi - tail, tail)
