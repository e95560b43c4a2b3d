"""Reads the time that a question asks about: "on 8 May", "in July 2023", "last week"."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_COUNTS = "one|two|three|four|five|six|seven|eight|nine|ten"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
# Most precise first. A bare "may" or "2048" is seldom a date, so those need a preposition.
_CALENDAR_FORMS = [
    re.compile(form)
    for form in (
        rf"\b{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|of|during|since|last|early|late|mid)[ -]{_MONTH}",
        rf"\b(?:in|of|during) {_YEAR}",
    )
]
_RELATIVE = re.compile(
    rf"\b(?:(?P<near>today|yesterday)|(?:last|on) (?P<weekday>{_WEEKDAYS})"
    r"|(?P<which>this|last|past) (?P<span>week|month|year)"
    rf"|(?P<count>\d{{1,3}}|a|{_COUNTS}) (?P<unit>day|week|month|year)s? ago)\b"
)
# Work is often written down some days after it was done, and seldom before.
_HALF_LIFE_DAYS_AFTER = 7
_HALF_LIFE_DAYS_BEFORE = 1
_YEARS_BACK = 5


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    def closeness(self, day: date) -> float:
        """1 within the period, falling towards 0 outside it."""
        if day < self.first:
            return float(0.5 ** ((self.first - day).days / _HALF_LIFE_DAYS_BEFORE))
        return float(0.5 ** (max(0, (day - self.last).days) / _HALF_LIFE_DAYS_AFTER))


def periods_in(text: str, today: date) -> list[Period]:
    """A date without a year gives a period for each recent year."""
    text = text.lower()
    periods = [_relative(match, today) for match in _RELATIVE.finditer(text)]
    for form in _CALENDAR_FORMS:
        for match in form.finditer(text):
            with suppress(ValueError):  # "31 February" is only words.
                periods += _on_calendar(match.groupdict(), today)
        text = form.sub(" ", text)
    return periods


def _on_calendar(named: dict[str, str], today: date) -> Iterator[Period]:
    recent = range(today.year, today.year - _YEARS_BACK, -1)
    for year in [int(named["year"])] if named.get("year") else recent:
        if not (name := named.get("month")):
            yield Period(date(year, 1, 1), date(year, 12, 31))
            continue
        month = int(name) if name.isdecimal() else _MONTHS.split().index(name[:3]) + 1
        length = calendar.monthrange(year, month)[1]
        first, last = (int(named["day"]),) * 2 if named.get("day") else (1, length)
        yield Period(date(year, month, first), date(year, month, last))


def _relative(match: re.Match[str], today: date) -> Period:
    """People count loosely, so "two weeks ago" is a week wide and "last week" reaches today."""
    if match["near"]:
        earliest = latest = int(match["near"] == "yesterday")
    elif match["weekday"]:
        weekday = _WEEKDAYS.split("|").index(match["weekday"])
        earliest = latest = (today.weekday() - weekday - 1) % 7 + 1
    elif match["span"]:
        gone = {"week": today.weekday(), "month": today.day - 1, "year": today.timetuple().tm_yday}
        earliest, latest = gone[match["span"]], 0
        if match["which"] != "this":
            earliest += _UNIT_DAYS[match["span"]]
    else:
        word, days = match["count"].replace("a", "one"), _UNIT_DAYS[match["unit"]]
        count = int(word) if word.isdecimal() else _COUNTS.split("|").index(word) + 1
        earliest, latest = count * days + days // 2, count * days - days // 2
    return Period(today - timedelta(earliest), today - timedelta(latest))
