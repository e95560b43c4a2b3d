import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_memory.upkeep.contradictions import claims_in
from ai_memory.upkeep.matching.signature import signatures
from ai_memory.upkeep.profile.statements import statements_in
from tests.upkeep.scoring import HALVES, RULES, contradict, score


@pytest.mark.parametrize("half", HALVES)
@pytest.mark.parametrize("name", RULES)
def test_nine_in_ten_flags_are_right(name, half):
    result = score(name, half)
    assert result.precision >= 0.9, result.wrong
    assert result.recall >= 0.7, result.wrong


@pytest.mark.parametrize(
    "page",
    [
        "```\nUse npm.\n```",
        "> Use npm.",
        "## Alternatives\n\nUse npm.",
        "Use npm.\n\nUse pnpm.",
    ],
)
def test_code_quotations_and_comparisons_claim_nothing(page):
    assert contradict("Use npm.", "Use yarn.")
    assert not contradict(page, "Use yarn.")


def test_pasted_text_states_no_preference():
    assert not any(statements_in("Summarise this:\n```\nI prefer yarn.\n```"))
    assert not any(statements_in("I prefer yarn.\n" + "A pasted line.\n" * 200))


@given(st.lists(st.sampled_from([*"`#.:\n 不用\ud800", "I prefer", "npm", "not", "Error: ", "3"])))
def test_any_text_can_be_read(parts):
    text = "".join(parts)
    assert all(claim.sentence for claim in claims_in(text, text))
    assert all(found.path.startswith("profile/") for found in statements_in(text))
    assert len(signatures(text.splitlines())) <= 3
