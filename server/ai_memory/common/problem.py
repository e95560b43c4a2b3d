from dataclasses import dataclass

from ai_memory_hooks.errors import UnavailableError, UserError


@dataclass(frozen=True)
class Problem:
    """Something that needs the user's attention but stops nothing. `status` lists these."""

    problem: str
    remedy: str

    @classmethod
    def of(cls, error: UserError, consequence: str = "") -> "Problem":
        return cls(
            f"{consequence}: {error.problem}" if consequence else error.problem, error.remedy
        )

    def as_error(self) -> UnavailableError:
        """For a caller whom it does stop."""
        return UnavailableError(self.problem, remedy=self.remedy)
