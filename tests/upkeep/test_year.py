from tests.upkeep.year import check, live


def test_a_year_loses_nothing_and_ends_with_current_facts(shop, clock):
    """With a session a fortnight. The benchmark has one a day."""
    year = live(shop, clock, days_between=14)
    check(shop, year)
    assert len(shop.engine.upkeep.cold(shop.project)) > 40
