"""Lets each caller make so many requests a second, with bursts of a few seconds' worth."""

import time

from ai_memory_hooks.errors import TooManyError

_BURST_SECONDS = 3
_MOST_CALLERS = 10_000


class RateLimit:
    """Used only from the event loop, so it needs no lock."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        # When each caller's allowance will be whole again.
        self._rested_at: dict[str, float] = {}

    def spend(self, caller: str) -> None:
        now = time.monotonic()
        if len(self._rested_at) > _MOST_CALLERS:
            self._rested_at = {name: at for name, at in self._rested_at.items() if at > now}
        rested_at = max(self._rested_at.get(caller, now), now) + 1 / self._per_second
        if rested_at - now > max(_BURST_SECONDS, 1 / self._per_second):
            raise TooManyError(
                f"That is over the limit of {self._per_second:g} requests a second.",
                remedy="Wait a moment, then send it again.",
            )
        self._rested_at[caller] = rested_at
