"""Reads the value after a name, and weighs its look against the name and the link between them."""

from ai_memory_hooks.capture.redaction import looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, DIGITS
from ai_memory_hooks.capture.redaction.links import ASSIGNED, NEARBY, SETTING, STATED
from ai_memory_hooks.capture.redaction.names import MAYBE, PASSWORD, Name
from ai_memory_hooks.capture.redaction.reading import QUOTES, line_after, quoted_at, up_to, word_at

_SCHEMES = "bearer basic token digest api-key apikey key bot negotiate ntlm oauth".split()
_STRING_PREFIXES = ('b"', "b'", 'r"', "r'", 'f"', "f'", 'u"', "u'", '@"', 'L"', "N'")
_LABEL_WORDS = tuple(
    "pass password passwd pw pwd secret secrets token tokens key keys auth creds"
    " credentials".split()
)
# Short labels that are also everyday words: the tests pass, pin a version, a lexer's token.
_EVERYDAY_LABELS = ("pass", "pin", "token", "authorization", "jeton")
_WORDS_BEFORE_AN_OPTION = ("the", "a", "and", "or", "if", "when", "with", "use", "pass", "that")
_WORDS_OF_A_MESSAGE = ("is", "be", "must", "should", "not", "too", "cannot", "invalid", "required")
_SHORTEST_WORD = 4
_SHORTEST_PRIVATE_KEY = 43
# Less than this before an ellipsis is only a token's prefix.
_SHORTEST_PREVIEW = 16
_SHORTEST_TOKEN_IN_A_SENTENCE = 8


class Value:
    def __init__(self, text: str, start: int) -> None:
        if text.startswith(_STRING_PREFIXES, start):
            start += 1
        if text.startswith(('"""', "'''"), start):
            start += 2
        quoted = quoted_at(text, start)
        self.is_quoted = quoted is not None
        if quoted:
            self.start, self.text = quoted[0], text[quoted[0] : quoted[1]]
        else:
            # A quote with no partner within reach opens a long value.
            self.start = start + 1 if text.startswith(QUOTES, start) else start
            self.text = _bare_at(text, self.start)
        self.follows_a_quote = text.startswith(QUOTES, start)
        self.has_scheme = self._drop_scheme(text)
        self.end = self.start + len(self.text)
        self.rest_of_line = line_after(text, self.end)

    def _drop_scheme(self, text: str) -> bool:
        """The `Bearer` of a header stays."""
        scheme, space, _ = text[self.start : self.start + 12].partition(" ")
        if not space or scheme.lower() not in _SCHEMES:
            return False
        self.start += len(scheme) + 1
        self.text = _bare_at(text, self.start)
        self.is_quoted = False
        return True


def _bare_at(text: str, start: int) -> str:
    word = word_at(text, start)
    word = up_to(word, '"', "'", "`", "\\n", "</", "»")
    for divider in "&;,":
        word = _up_to_next_setting(word, divider)
    if word.endswith("}") and "{" in word:  # The brace is the value's own, as in `${NAME}`.
        return word
    return word.rstrip(".,;:)]}\\*|")


def _up_to_next_setting(word: str, divider: str) -> str:
    """`X&page=2` ends at the divider, but a password may hold one."""
    parts = word.split(divider)
    for number, part in enumerate(parts[1:], 1):
        name, equals, _ = part.partition("=")
        if equals and name.replace("-", "_").isidentifier():
            return divider.join(parts[:number])
    return word


def is_secret(value: Value, name: Name, promise: str, link: str) -> bool:
    text = value.text
    if value.rest_of_line.startswith(("...", "…", "***")) and len(text) < _SHORTEST_PREVIEW:
        return False
    if len(text) < 3 or looks.is_stand_in(text) or _is_code(value, name, link):
        return False
    if is_name(text) and looks.is_only_words(text):
        return _is_a_chosen_word(value, name, promise, link) and promise != MAYBE
    if name.label == "_pk" and len(text) < _SHORTEST_PRIVATE_KEY:  # A primary key.
        return False
    if looks.is_random(text):
        return not _is_a_commit(value, promise, link)
    if promise != MAYBE and looks.is_code_in_groups(text):
        return True
    if promise == MAYBE:
        return _is_a_short_key(value, name, link)
    if value.has_scheme:
        is_a_header = name.label == "authorization" and link != STATED
        return is_a_header and not looks.is_common_word(text)
    if text.isdigit():
        return promise == PASSWORD and _is_a_pin(value, name, link)
    if looks.is_like_a_password(text):
        if promise == PASSWORD:
            return name.label != "pin" and (link != NEARBY or _may_follow_directly(value, name))
        if link == STATED:
            is_a_variable = is_name(text) and not text[-2:].isdigit()
            return len(text) >= _SHORTEST_TOKEN_IN_A_SENTENCE and not is_a_variable
        return link != NEARBY or (value.is_quoted and looks.is_jumbled(text))
    return _is_a_chosen_word(value, name, promise, link)


def _is_code(value: Value, name: Name, link: str) -> bool:
    """A call, a lookup or a variable, whose value is somewhere else."""
    if value.is_quoted and link in (SETTING, ASSIGNED):
        # The quote closed a string that ends in the label: `"Password: " + name + "!"`.
        return value.text.startswith((" ", ",", ")"))
    if name.text.startswith(("self.", "this.")) and name.sign_is_equals:
        return not looks.is_random(value.text) or is_name(value.text) or "(" in value.text
    if value.text.startswith("+") and value.text[1:].isidentifier() and value.follows_a_quote:
        return not looks.is_random(value.text)  # As in `"KEY="+name`.
    text = value.text.lstrip("&*!+")
    head = text[: len(text) - len(text.lstrip(ALPHANUMERIC + "_."))]
    if not head.replace(".", "").isidentifier():
        return False
    if looks.is_jumbled(head) and not is_name(head):
        return False
    is_plain = head.islower() or "." in head or "_" in head or not looks.is_like_a_password(head)
    if text.startswith(("(", "[", "<", "::", "?.", "!.", "->", "{", "|"), len(head)):
        goes_on_after_a_call = text.partition(")")[2][:1].isalnum()
        return is_plain and not goes_on_after_a_call
    if text != head or (looks.is_random(head) and not head.endswith(("Key", "Token", "Secret"))):
        return False
    if "." in head:
        return _is_an_attribute(head, name)
    if name.text.islower() and not name.is_option and not name.line_before and "_" in head:
        return not head[-2:].isdigit()  # A keyword argument, quoted on a line of its own.
    is_an_argument = value.rest_of_line.startswith((",", ")", ";")) and link == ASSIGNED
    return link != SETTING and is_name(head) and (is_an_argument or not head[-2:].isdigit())


def _is_an_attribute(dotted: str, name: Name) -> bool:
    """`settings.api_key`, but not a password with a dot in it."""
    if dotted[-2:].isdigit():
        return False
    if is_name(dotted):
        return True
    return not name.is_option and (looks.is_only_words(dotted) or dotted.islower())


def is_name(text: str) -> bool:
    """Several words that speak of a secret, such as `new_password` or `X-Auth-Token`."""
    if text.endswith("=") or "+" in text:
        return False
    has_several_words = len(looks.pieces(text)) > 1 or not (text[1:].islower() or text.isupper())
    if not has_several_words:
        return False
    return any(word in _LABEL_WORDS for word in looks.words(text))


def _is_a_commit(value: Value, promise: str, link: str) -> bool:
    """`git log` prints one on the line after any subject."""
    is_a_hash = len(value.text) == 40 and looks.is_hexadecimal(value.text)
    return is_a_hash and promise == MAYBE and link == NEARBY


def _is_a_short_key(value: Value, name: Name, link: str) -> bool:
    """`STRIPE_KEY=` with a value that is too short to be called random."""
    if name.label.startswith("cred") and link == SETTING:
        return looks.is_like_a_password(value.text)
    if name.text.endswith("_AUTH") and link == SETTING:  # It may name a method too.
        return looks.is_like_a_password(value.text) and not looks.is_numbered_name(value.text)
    is_firm = link in (SETTING, ASSIGNED) and not name.is_label_alone
    if not is_firm or len(value.text) < 10 or value.text.startswith("0x"):
        return False
    digits = sum(character.isdigit() for character in value.text)
    has_digits_inside = digits >= 4 and looks.has_digit(value.text.strip(DIGITS))
    return looks.is_jumbled(value.text) or (value.text.isalnum() and has_digits_inside)


def _is_a_pin(value: Value, name: Name, link: str) -> bool:
    if name.is_label_alone and name.label == "pass":
        return False
    is_firm = link in (SETTING, ASSIGNED) or (name.label == "pin" and link == STATED)
    return len(value.text) >= (4 if is_firm else 6)


def _may_follow_directly(value: Value, name: Name) -> bool:
    """`with password X`, but not `pass utf8_name` or `["password", "password2"]`."""
    if name.text == "passwd" and name.line_before.strip("$# ") in ("", "sudo"):
        return False  # The command, which takes a user.
    if name.line_before.endswith("=") and not value.is_quoted:
        return False  # The label is itself a value, as in `--field=password`.
    if name.label == "pass" and name.is_label_alone and not value.is_quoted:
        return "user" in name.line_before.lower() or "login" in name.line_before.lower()
    return value.text.lower().rstrip("12") != name.label and "=" not in value.text[:-2]


def _is_a_chosen_word(value: Value, name: Name, promise: str, link: str) -> bool:
    """A value that does not look like a secret is one only where nothing else could stand."""
    text = value.text
    if len(text) < _SHORTEST_WORD or looks.is_common_word(text) or _repeats_a_label(text, name):
        return False
    if text.endswith("!") and text[0].isupper() and " " not in text:  # A symbol, as forms demand.
        return promise == PASSWORD and link != NEARBY and len(text) >= 8
    is_an_error_code = text[0].isupper() and text[1:].isdigit()
    if not text.isascii() or not text[0].isalpha() or "=" in text or is_an_error_code:
        return False
    if link == SETTING and not name.is_option:
        return name.label != "pin" and name.text != "PASS"
    if promise == PASSWORD and link != NEARBY and _is_a_passphrase(text):
        return True
    if name.label in _EVERYDAY_LABELS and name.is_label_alone:
        return False
    if " " in text:
        return _is_a_phrase(text, name, link)
    if link == SETTING:
        return not text.isupper() and not _is_talk_of_an_option(value, name)
    if link == ASSIGNED and value.is_quoted:
        return promise == PASSWORD or name.label not in _EVERYDAY_LABELS or name.is_capitals
    if link == ASSIGNED:
        return _ends_a_setting(value, name, promise)
    if promise != PASSWORD or link != STATED or not text.isalpha():
        return False
    return value.is_quoted or _ends_a_statement(value, name)


def _is_a_passphrase(text: str) -> bool:
    """Words joined by hyphens, as password managers make them."""
    return text.count("-") >= 2 and len(text) >= 18 and text.replace("-", "").isalpha()


def _ends_a_statement(value: Value, name: Name) -> bool:
    """`the password is swordfish.` Only in English, whose adjectives are known by their endings."""
    is_last = not value.rest_of_line.strip(". ") and name.label == "password"
    return is_last and len(value.text) >= 8 and not looks.is_like_an_adjective(value.text)


def _is_talk_of_an_option(value: Value, name: Name) -> bool:
    """`the --password option`, or `--password requires a user`."""
    if value.is_quoted or name.sign_is_equals:
        return False
    word_before = name.line_before.rstrip().rpartition(" ")[2].lower()
    return word_before in _WORDS_BEFORE_AN_OPTION or name.line_before.endswith(('"', "'", "`"))


def _repeats_a_label(text: str, name: Name) -> bool:
    """`ACCESS_TOKEN = "access_token"`, or a form's caption in any language."""
    if text.isupper() and "_" in text:  # A constant's name.
        return True
    if text.partition("/")[0].isalpha() and text.count("/") == 1:  # Such as an action's type.
        return True
    if name.is_capitals and text.islower() and name.text.lower() != text and " " not in text:
        return text == name.label or (is_name(text) and text.endswith(name.label))
    is_a_caption = text.istitle() and not (name.is_capitals or name.is_option)
    return is_name(text) or text.lower() in (name.label, name.text.lower()) or is_a_caption


def _is_a_phrase(text: str, name: Name, link: str) -> bool:
    """A few words in lower case. A message for the user starts with a capital."""
    if not text.islower() or any(word in _WORDS_OF_A_MESSAGE for word in text.split()):
        return False
    return link in (SETTING, ASSIGNED) or name.label == "passphrase"


def _ends_a_setting(value: Value, name: Name, promise: str) -> bool:
    """`password: word` alone on its line, as in YAML. In code the word would be a variable."""
    rest = value.rest_of_line.strip()
    if (rest and not rest.startswith("#")) or not value.text.replace("-", "").isalnum():
        return False
    if looks.is_like_an_adjective(value.text):
        return False
    if name.sign_is_equals:
        return value.text.islower() and promise == PASSWORD and name.is_capitals
    return value.text.islower() and (promise == PASSWORD or name.is_capitals)
