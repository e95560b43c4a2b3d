"""Reads the whole name around a label, such as `DB_PASSWORD_FILE`, and says what it promises."""

from ai_memory_hooks.capture.redaction import clues, looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC
from ai_memory_hooks.capture.redaction.reading import BLANKS, line_before, skip, skip_back

# What a name promises.
PASSWORD = "password"  # Any value may be a secret.
SECRET = "secret"  # Likewise, but in a sentence it takes a longer value, and no number is one.
MAYBE = "maybe"  # Only a random value is a secret.
NOTHING = "nothing"

_NAME_CHARACTERS = ALPHANUMERIC + "_-"
_LONGEST_NAME = 80
# Kinds of key that are secret.
_SECRET_KINDS = tuple(
    "api access secret private account auth signing encryption master license licence app client"
    " recovery unseal product activation subscription admin service deploy consumer"
    " shared hmac jwt aes".split()
)
# Kinds of key and token that are no secret.
_PUBLIC_KINDS = {
    "key": """
        public pub publishable site primary foreign sort partition cache idempotency object row
        unique host recv gpg dedup routing lookup
        """.split(),
    "token": "unexpected page continuation cancellation pad eos bos unk sep mask design".split(),
}
# Run together with "pass", as in `dbpass`, these make it a password.
_BEFORE_PASS = tuple(
    "db user admin root smtp mail ftp sql redis wifi store key require ssh".split()
)
_BEFORE_A_STAGE = tuple(
    "proxy cgi grpc render first second third last next one two single multi must should"
    " all".split()
)
# After the label, these leave the promise as it is. Others, such as TTL, weaken it.
_VARIANTS = set(
    "prod production dev development staging stage test live local old new current primary"
    " secondary admin root base value data b64 base64 hex plain confirm confirmation".split()
)
_DESCRIPTIONS = set(
    "id ids file path dir url uri name type hash digest fingerprint address ref arn version"
    " algorithm prefix pattern regex sha md chars".split()
)
_SWITCHES = set("use force enable disable skip allow show hide has is no max min".split())
_ENDS_OF_OTHER_WORDS = tuple("pin pw psk sig salt seed mdp clé clave chave".split())


class Name:
    def __init__(self, text: str, position: int, label: str) -> None:
        self.label = label
        label_end = clues.end_of_label(text, position, label)
        self.start = skip_back(text, position, _NAME_CHARACTERS + ".")
        self.end = skip(text, label_end, _NAME_CHARACTERS) if label.isascii() else label_end
        self.end = max(skip_back(text, self.end, "_-"), label_end)
        self.text = text[self.start : self.end]
        self.line_before = line_before(text, self.start)
        self.sign_is_equals = text.startswith(("=", ":="), skip(text, self.end, BLANKS))
        self.is_option = self.text.startswith("-")
        self.is_capitals = self.text.isupper()
        self._before = text[self.start : position].strip("_-.").lower()
        # The word before the label, whether in the name or before it.
        kinds = looks.words(text[self.start : position][-_LONGEST_NAME:])
        if not kinds and not self.is_option:
            kinds = [self.line_before.removesuffix(" ").rpartition(" ")[2].lower()]
        self._kind = kinds[-1] if kinds else ""
        self._after = text[label_end : self.end]
        self._starts_a_word = _starts_a_word(text, position)
        self.is_label_alone = not self._before and not self._after

    def promise(self) -> str:
        if len(self.text) > _LONGEST_NAME or self._is_public():
            return NOTHING
        if self.label in clues.USER_LABELS:
            return NOTHING  # What follows is the user's name or id. A password may follow that.
        if self.label in _ENDS_OF_OTHER_WORDS and not self._starts_a_word:
            return NOTHING
        if self.text.endswith(("sessionId", "SessionId", "SessionID", "sessionID")):
            return NOTHING  # A name in code. The cookie that signs someone in has one case.
        later_words = [word.rstrip("0123456789") for word in looks.pieces(self._after.lower())]
        if not _DESCRIPTIONS.isdisjoint(later_words):
            return NOTHING
        is_a_switch = not _SWITCHES.isdisjoint(looks.pieces(self._before))
        if is_a_switch or not _VARIANTS.issuperset(filter(None, later_words)):
            return MAYBE
        return self._promise_of_label()

    def _is_public(self) -> bool:
        if self._before.replace("_", "").endswith("publickey"):
            return True
        return self._kind in _PUBLIC_KINDS.get(self.label.removesuffix("s"), ())

    def _is_a_stage(self) -> bool:
        """Such as `render_pass`, `proxy_pass` and "the second pass" in a compiler."""
        is_a_stage = self._before.endswith(_BEFORE_A_STAGE) or self._kind in _BEFORE_A_STAGE
        return is_a_stage and not self.is_capitals

    def _promise_of_label(self) -> str:
        if self.label == "pass":
            is_a_setting = self._starts_a_word and bool(self._before) and not self._is_a_stage()
            is_password = is_a_setting or self._before.endswith(_BEFORE_PASS) or self.is_option
            if is_password or (self.text in ("pass", "Pass") and not self._is_a_stage()):
                return PASSWORD
            return MAYBE
        if self.label in clues.PASSWORD_LABELS:
            return PASSWORD
        if self.label == "clave" and "usuario" in self.line_before.lower():
            return PASSWORD
        if self.label in clues.SECRET_LABELS or self.label == "clave":
            return SECRET
        if self.text == "AUTH" and not self.sign_is_equals:  # Redis's command.
            return PASSWORD
        if self.label in ("key", "keys") and self._kind.endswith(_SECRET_KINDS):
            return SECRET
        return MAYBE


def _starts_a_word(text: str, position: int) -> bool:
    previous = text[position - 1 : position]
    is_latin_letter = previous.isalpha() and previous.isascii()
    return not is_latin_letter or (previous.islower() and text[position].isupper())
