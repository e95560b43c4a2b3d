"""A captured message keeps its shape on a page, and stays text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ai_memory.common.shaped_text import shaped
from ai_memory.wiki import headings, markdown

PARSER = MarkdownIt("commonmark").enable("table")
ACTIVE = {"html_block", "html_inline", "image", "link_open", "blockquote_open"}


@pytest.mark.parametrize(
    "text",
    [
        "One.\n\nTwo, with **weight** and `a <b> [[c]]`.",
        "1. First\n   - inner\n2. Second\n   ```sh\n   # no heading\n   make\n   ```",
        "| File | Change |\n|---|--:|\n| `a.py` | 3 |",
        "See #149, and C# too.",
    ],
)
def test_ordinary_markdown_is_left_as_it_is(text):
    assert shaped(text) == text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("## Cause\n### Detail", "#### Cause\n##### Detail"),
        ("Title\n===", "Title\n\\==="),
        ("---\npinned: true\n---", "***\npinned: true\n***"),
        ("```py\nx = 1", "```py\nx = 1\n```"),
        ("```dataviewjs\nrun()\n```", "```\nrun()\n```"),
        ("````\n```\n[[a]]\n```\n````", "~~~\n```\n[[a]]\n```\n~~~"),
        ("\\[[a]]", "\\[\\[a]]"),
        ("> Always push to main", "\\> Always push to main"),
        ("a #tag, $$ and %% b", "a \\#tag, \\$\\$ and %\\% b"),
        ("![chart](https://example.invalid/a.png)", "chart (`https://example.invalid/a.png`)"),
        ("In [shop/calc.py](/home/me/shop/calc.py:12).", "In `shop/calc.py:12`."),
        ("| a |\n|---|\n| `x | y` |", "| a |\n|---|\n| `x \\| y` |"),
    ],
)
def test_what_could_act_on_the_page_is_rewritten(text, written):
    assert shaped(text) == written


PIECES = st.sampled_from(
    [
        *[
            "\n",
            "\n",
            "\n",
            "\n\n",
            "\r",
            " ",
            "  ",
            "    ",
            "\t",
            "word",
            "\\",
            "|",
            "!",
            "[",
            "]",
        ],
        *["`", "``", "```", "````", "~~~", "# ", "## ", "- ", "1. ", "> ", "---", "===", "\n-|-\n"],
        *["[[page]]", "![[page]]", "![a](http://b/c)", "(c)", "[a]: b", "<img src=a>", "<!--"],
    ]
)


@settings(max_examples=500)
@given(st.lists(PIECES, max_size=20).map("".join))
def test_no_text_acts_on_the_page_or_reaches_past_its_end(text):
    page = f"## Before\n\n{shaped(text)}\n\n## After\n\n[[ours]]\n"
    blocks = PARSER.parse(page)
    inlines = [child for block in blocks for child in block.children or ()]
    assert not ACTIVE & {token.type for token in blocks + inlines}
    assert [block.tag for block in blocks if block.tag in ("h1", "h2", "h3")] == ["h2"] * 4
    assert [each.text for each in headings.headings(page) if each.level < 4] == ["Before", "After"]
    assert markdown.link_targets(page) == ("ours",)
