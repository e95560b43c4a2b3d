from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Something that needs the user's attention but stops nothing. `status` lists these."""

    problem: str
    remedy: str
