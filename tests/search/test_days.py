from datetime import date, datetime

import pytest

from ai_memory.search.days import day_of
from ai_memory_hooks.errors import UserError

NOW = datetime(2026, 3, 18, 9)


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2026-03-01", "2026-03-01", "2026-03-01"),
        ("2026/3/1", "2026-03-01", "2026-03-01"),
        ("2026-03-01T23:30:00Z", "2026-03-01", "2026-03-01"),
        ("7d", "2026-03-11", "2026-03-11"),
        ("12h", "2026-03-17", "2026-03-17"),
        ("2 weeks ago", "2026-03-04", "2026-03-04"),
        ("1mo", "2026-02-16", "2026-02-16"),
        ("Yesterday", "2026-03-17", "2026-03-17"),
        ("2026-02", "2026-02-01", "2026-02-28"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("July", "2025-07-01", "2025-07-31"),
    ],
)
def test_a_day_is_read_as_meant(text, since, until):
    assert day_of(text, "since", NOW) == date.fromisoformat(since)
    assert day_of(text, "until", NOW) == date.fromisoformat(until)


def test_a_blank_is_no_bound():
    assert day_of(" ", "since", NOW) is None


@pytest.mark.parametrize("text", ["soon", "3m", "01/02/2026", "2026-02-31", "2026-03-1x", "9999y"])
def test_what_is_unclear_is_refused(text):
    with pytest.raises(UserError, match="is not a day"):
        day_of(text, "since", NOW)
