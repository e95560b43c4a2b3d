"""Reads the tables of made-up redaction cases. Run as a module, it prints the scores and misses.

A case is one line of a table, with `⏎` for a line break. A secret stands between `«` and `»`.
`{a32}` and the like are filled in at run time, so that scanners find no key in a file.
"""

import random
import re
import string
import uuid
from dataclasses import dataclass
from pathlib import Path

from ai_memory_hooks.capture.redaction import redact

TABLES = Path(__file__).parents[1] / "capture" / "redaction_tables"
DRAWS = 5
# A secret is gone when no piece of this length is left.
_PIECE = 6

_ALPHANUMERIC = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _ALPHANUMERIC,
    "b": _ALPHANUMERIC + "+/",
    "u": _ALPHANUMERIC + "-_",
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase,
    "L": string.ascii_letters,
    "U": string.ascii_uppercase + string.digits,
}
_WORDS = "walnut harbor falcon meadow copper lantern pepper glacier mango thistle".split()
_PLACEHOLDER = re.compile(r"(?<!\$)\{(pw|sym|words|word|uuid|begin|end|[abuhdlLU]\d+)\}")
_SECRET = re.compile("«(.*?)»")


@dataclass(frozen=True)
class Case:
    text: str
    secrets: list[str]

    def is_handled(self) -> bool:
        """Whether its secrets are gone, or, if it has none, whether it is unchanged."""
        redacted = redact(self.text)
        if not self.secrets:
            return redacted == self.text
        return not any(self._is_left(secret, redacted) for secret in self.secrets)

    def _is_left(self, secret: str, redacted: str) -> bool:
        surroundings = self.text.replace(secret, "")
        starts = range(max(len(secret) - _PIECE, 0) + 1)
        pieces = [secret[start : start + _PIECE] for start in starts]
        return any(piece in redacted and piece not in surroundings for piece in pieces)


def cases(table: str) -> list[Case]:
    """Each line several times, with other values filled in."""
    lines = (TABLES / f"{table}.txt").read_text("utf-8").splitlines()
    templates = [line for line in lines if not line.startswith("## ")]
    return [_filled(template, draw) for template in templates for draw in range(DRAWS)]


def _filled(template: str, draw: int) -> Case:
    chance = random.Random(f"{draw} {template}")
    text = _PLACEHOLDER.sub(lambda found: _made_up(found[1], chance), template)
    text = text.replace("⏎", "\n")
    return Case(_SECRET.sub(r"\1", text), _SECRET.findall(text))


def _made_up(kind: str, chance: random.Random) -> str:
    match kind:
        case "begin" | "end":
            return f"-----{kind.upper()} PRIVATE" + " KEY-----"
        case "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        case "word":
            return "".join(chance.sample(_WORDS, 2))
        case "words":
            return " ".join(chance.sample(_WORDS, 4))
        case "sym":
            characters = chance.choices(_ALPHANUMERIC, k=12) + chance.choices("!@#$%^&*", k=2)
            chance.shuffle(characters)
            return chance.choice(string.ascii_letters) + "".join(characters)
        case "pw":
            return _chosen_by_a_person(chance)
    return "".join(chance.choices(_ALPHABETS[kind[0]], k=int(kind[1:])))


def _chosen_by_a_person(chance: random.Random) -> str:
    first, second = chance.sample(_WORDS, 2)
    number = chance.randrange(10, 2030)
    styles = [
        f"{first}{number}",
        f"{first.title()}{number}!",
        f"{first.title()}{second.title()}{number}",
        f"{first.title()}@{number}",
        f"{first}-{second}-{number}",
        f"{first.title()}_{number}",
        f"{first.title()}#{second}".replace("e", "3").replace("o", "0"),
        "".join(chance.choices(_ALPHANUMERIC, k=12)),
    ]
    return chance.choice(styles)


def main() -> None:
    for file in sorted(TABLES.glob("*.txt")):
        table = cases(file.stem)
        missed = [case for case in table if not case.is_handled()]
        share = 1 - len(missed) / len(table)
        print(f"{file.stem}: {share:.1%} of {len(table) // DRAWS} lines, {DRAWS} draws each")
        for outcome in dict.fromkeys(redact(case.text) for case in missed):
            print(f"    {outcome!r}")


if __name__ == "__main__":
    main()
