"""The formula. It is the Rust tool's, but here a low score never removes anything."""

import math
from dataclasses import dataclass

from pydantic import Field, NonNegativeFloat, PositiveFloat

from ai_memory.handoffs.rules import DAY
from ai_memory.storage.settings import SettingsTable
from ai_memory.wiki.page import Tier

_WORKING_HALF_LIFE_DAYS = 7.0


class DecaySettings(SettingsTable):
    table = "decay"

    rate: NonNegativeFloat = Field(0.02, alias="lambda")
    sigma: NonNegativeFloat = 0.6
    mu: NonNegativeFloat = 0.04
    breadth_weight: NonNegativeFloat = 0
    cold_threshold: NonNegativeFloat = 0.2
    half_life_days: dict[Tier, PositiveFloat] = {}  # noqa: RUF012

    def rate_of(self, tier: str) -> float:
        """Semantic and procedural pages hold facts, which age only if the user says so."""
        half_lives = {"working": _WORKING_HALF_LIFE_DAYS} | {**self.half_life_days}
        if tier in half_lives:
            return math.log(2) / half_lives[tier]
        return self.rate if tier == "episodic" else 0


@dataclass
class Reads:
    count: int = 0
    last_at: float = 0
    readers: tuple[str, ...] = ()


def retention(
    settings: DecaySettings, tier: str, written_at: float, reads: Reads, salience: float, now: float
) -> float:
    age, idle = (max(0, now - moment) / DAY for moment in (written_at, reads.last_at))
    breadth = 1 + settings.breadth_weight * math.log(max(len(reads.readers), 1))
    use = settings.sigma * math.log1p(reads.count) * math.exp(-settings.mu * idle) * breadth
    return salience * math.exp(-settings.rate_of(tier) * age) + use
