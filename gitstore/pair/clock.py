"""The time, and how long the pair waits for things."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from .outcome import Exit, Refusal

CHECK_IN = 9 * 60.0
END_OF_TURN = 60.0
EXIT = 15.0
INTERRUPT = 15.0
START = 180.0


@dataclass
class Clock:
    poll: float = 0.5
    idle: float = 60.0

    @classmethod
    def from_environment(cls) -> "Clock":
        return cls(
            _seconds("NXS_PAIR_POLL_SECONDS", cls.poll), _seconds("NXS_PAIR_IDLE_SECONDS", cls.idle)
        )

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def ticks(self, seconds: float) -> Iterator[None]:
        """Yield at once, then after each poll interval until `seconds` have passed."""
        deadline = self.now() + seconds
        yield
        while (left := deadline - self.now()) > 0:
            self.sleep(min(self.poll, left))
            yield


def _seconds(name: str, default: float) -> float:
    given = os.environ.get(name)
    try:
        value = float(given) if given else default
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        raise Refusal(
            Exit.USAGE, f"{name} is '{given}'", remedy="set it to a number of seconds above 0"
        )
    return value
