"""Turns a stretch of Markdown into the words that a reader would see."""

import re

# What begins a quotation, a heading, a list item or a table's row.
BLOCK_MARKS = re.compile(r"\s*(?:(?:>+|#{1,6}|[-*+|]|\d{1,3}[.)]|\[[ x]\])(?:\s+|$))*")
_MAY_BE_A_MARK = re.compile(r"[`\\\[*&]")
_INLINE_MARKS = re.compile(
    r"(?P<ticks>`++)(?P<code>.{1,400}?)(?P=ticks)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|\[\[(?:[^\[\]|]*\|)?(?P<page>[^\[\]]*)\]\]"
    r"|!?\[(?P<label>[^\[\]]*)\]\([^()\s]*\)"
    r"|(?P<less_than>&lt;)"
    r"|```\w*|`|\*\*+"
)
# Drawn lines, and control codes: text comes from agents' tools, and is printed to terminals.
_NOT_WORDS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u2500-\u257f]+")


def plain(markdown: str) -> str:
    """On one line, with its words one space apart."""
    text = markdown.replace("\n>", "\n")
    if _MAY_BE_A_MARK.search(text):  # Many times quicker than to look for the marks themselves.
        text = _INLINE_MARKS.sub(_as_read, text)
    if not (text.isascii() and text.isprintable()):
        text = _NOT_WORDS.sub("", text)
    return " ".join(text.split()).removesuffix(" |")


def _as_read(mark: re.Match[str]) -> str:
    if mark["less_than"]:
        return "<"
    if mark["label"]:
        return mark["label"].replace("`", "")
    return mark["code"] or mark["escaped"] or mark["page"] or ""
