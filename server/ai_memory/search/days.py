"""Reads the day that a `since` or `until` filter names."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal

from ai_memory.search.periods import periods_in
from ai_memory_hooks.errors import UserError

# A bare `m` is left out: it is minutes to some programs and months to others.
_AGE = re.compile(r"(\d{1,4}) ?(h|hour|d|day|w|week|mo|month|y|year)s?(?: ago)?")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "y": 365 * 24}
_WORDS_OR_MONTH = re.compile(r"[\w ,]+|\d{4}-\d\d")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")


def day_of(text: str | None, bound: Literal["since", "until"], now: datetime) -> date | None:
    """Of a longer period such as `2026-03`, `since` takes the first day and `until` the last."""
    text = (text or "").strip()
    if not text:
        return None
    with suppress(ValueError, OverflowError):
        if day := _exact_day(text, now):
            return day
        is_in_words = _WORDS_OR_MONTH.fullmatch(text)
        periods = periods_in(f"in {text}", now.date()) if is_in_words else []
        # A date without a year gives one period for each year, the latest first.
        begun = [period for period in periods if period.first <= now.date()] or periods
        if begun:
            return begun[0].first if bound == "since" else begun[0].last
    raise UserError(
        f"{bound}: {text[:40]!r} is not a day.",
        remedy="Write it like 2026-03-01, yesterday, 12h, 7d, 2w or 3mo.",
    )


def _exact_day(text: str, now: datetime) -> date | None:
    if age := _AGE.fullmatch(text.lower()):
        return (now - timedelta(hours=int(age[1]) * _HOURS[age[2][0]])).date()
    if numbers := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, numbers.groups()))
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.date()
