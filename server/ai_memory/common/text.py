"""Measures, cuts and counts for text that has to fit somewhere."""


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def shortened(text: str, limit: int) -> str:
    """At most `limit` UTF-8 bytes. The end is kept too: that is often where the point is."""
    data = text.encode(errors="replace")
    if len(data) <= limit:
        return text
    head = data[: limit * 2 // 3].decode(errors="ignore")
    tail = data[-(limit // 3 - 8) :].decode(errors="ignore")
    return f"{head.rstrip()} […] {tail.lstrip()}"


def one_line(text: str, limit: int) -> str:
    return shortened(" ".join(text.split()), limit)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
