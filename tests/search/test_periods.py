from datetime import date

import pytest

from ai_memory.search.periods import periods_in

WEDNESDAY = date(2024, 3, 13)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("May 8th 2023", "2023-05-08", "2023-05-08"),
        ("on Feb. 2nd", "2024-02-02", "2024-02-02"),
        ("2023-05-08", "2023-05-08", "2023-05-08"),
        ("February 2024", "2024-02-01", "2024-02-29"),
        ("in January", "2024-01-01", "2024-01-31"),
        ("during 2022", "2022-01-01", "2022-12-31"),
        ("Yesterday", "2024-03-12", "2024-03-12"),
        ("last Wednesday", "2024-03-06", "2024-03-06"),
        ("this week", "2024-03-11", "2024-03-13"),
        ("last week", "2024-03-04", "2024-03-13"),
        ("3 days ago", "2024-03-10", "2024-03-10"),
        ("a week ago", "2024-03-03", "2024-03-09"),
    ],
)
def test_a_time_is_read(text, first, last):
    period = periods_in(text, WEDNESDAY)[0]
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("text", ["it may fail", "2048 bits", "31 February 2023", "2023-13-01"])
def test_what_only_looks_like_a_time_is_not_one(text):
    assert periods_in(text, WEDNESDAY) == []
