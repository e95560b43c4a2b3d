"""The one shape of an expected failure, on every surface."""


class UserError(Exception):
    """A failure that the user can mend. `status` is what HTTP answers for it."""

    status = 400

    def __init__(self, problem: str, *, remedy: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}"


class UnauthorizedError(UserError):
    status = 401


class ForbiddenError(UserError):
    status = 403


class NotFoundError(UserError):
    status = 404


class ConflictError(UserError):
    status = 409


class TooLargeError(UserError):
    status = 413


class TooManyError(UserError):
    status = 429


class UnavailableError(UserError):
    status = 503
