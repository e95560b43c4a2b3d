"""Judges a value by itself: made by a machine, chosen by a person, or no secret at all."""

from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, DIGITS, LOWER, MARK, UPPER

_SHORTEST_RANDOM = 16
_SHORTEST_PASSWORD = 6
_HEXADECIMAL = DIGITS + "abcdefABCDEF"
_SHAPES = str.maketrans(DIGITS + LOWER + UPPER, "0" * 10 + "a" * 26 + "A" * 26)
_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_WITHOUT_PUNCTUATION = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_WITHOUT_CAPITALS_OR_DIGITS = str.maketrans(UPPER + DIGITS, " " * 36)
_SOUNDS = str.maketrans("aeiouybcdfghjklmnpqrstvwxz", "v" * 6 + "c" * 20)

_PLACEHOLDER_STARTS = ("${", "$(", "{", "<", "[", "(", "%(", "%s", "#{", "@{", "\\(", "\\$", "--")
_YAML_TAGS = ("!secret", "!vault", "!Ref", "!Sub", "!ENV")
_PLACEHOLDER_PARTS = (MARK, "${", "{{", "...", "…", "***", "•••")
_PLACEHOLDER_WORDS = set("your here placeholder redacted example dummy fake mock replace".split())
_PATH_STARTS = ("/", "./", "../", "~/", ".\\", "C:\\", "@/")
_SYSTEM_FOLDERS = tuple("/tmp/ /var/ /run/ /etc/ /home/ /Users/ /private/ /opt/ /usr/".split())
_FILE_ENDINGS = tuple(
    ".pem .key .crt .pub .p12 .pfx .jks .json .yaml .yml .toml .txt .md .env .html .py .js .ts"
    " .tsx .go .rs .rb .java .sh".split()
)
# Names with digits that stand near labels in any talk about security.
_TERMS = (
    "base64 base32 base58 b64 utf8 utf-8 utf16 latin-1 sha1 sha256 sha384 sha512 sha-1"
    " sha-256 sha-512 md5"
    " aes128 aes256 aes-128 aes-256 hs256 hs512 rs256 es256 rsa2048 rsa-2048 rsa4096 rsa-4096"
    " ed25519 x25519 secp256k1 x509 pkcs8 pkcs12 argon2 pbkdf2 bcrypt2 oauth1 oauth2 auth0 2fa"
    " 1password int8 int16 int32 int64 float32 float64 bytes32 uuid4 uuidv4 i18n k8s ec2 e2e"
).split()
_ADJECTIVE_ENDINGS = tuple(
    "ing ble ive al ent ant ory ary ous ly ic"
    " ure ion less ate ete lid lide case text space where".split()
)
_UNITS = "s ms m min h d x k kb mb px bit byte char character digit second minute hour day".split()
# What a form, a schema or a sentence says of a secret, in the place where the secret could be.
_COMMON_WORDS = set(
    """
    none null nil undefined true false yes off empty blank unset set missing unknown default auto
    required optional mandatory valid invalid wrong correct incorrect weak strong hidden same str
    string text bytes int integer number bool boolean any object varchar char value secret read
    write include omit inherit same-origin basic bearer digest token plain hash bcrypt scrypt env
    environment keyring keychain vault stdin prompt file input field manager policy reset http
    https ssh ok test pass error failure success todo tbd n/a never always present absent
    unavailable available and the for from with not are was that this when then flag option
    argument instead erforderlich vergessen obligatoire requis obligatoria requerida obbligatoria
    verplicht
    """.split()
)


def pieces(value: str) -> list[str]:
    """Its stretches of letters and digits."""
    return value.translate(_WITHOUT_PUNCTUATION).split()


def words(name: str) -> list[str]:
    """Of a name in any style, in lower case and without digits."""
    spaced = []
    for previous, character in zip(" " + name, name, strict=False):
        if previous.islower() and character.isupper():
            spaced.append(" ")
        spaced.append(character if character.isalpha() else " ")
    return "".join(spaced).lower().split()


def has_digit(value: str) -> bool:
    return "0" in value.translate(_SHAPES)


def is_only_words(value: str) -> bool:
    """Terms such as `base64` count as words."""
    return not _without_terms(value).strip(LOWER + UPPER + "_-.| ")


def mixes_cases(value: str) -> bool:
    """With more capitals than a name has."""
    shape = value.translate(_SHAPES)
    return "a" in shape and shape.count("A") > len(value) / 5


def is_hexadecimal(value: str) -> bool:
    return not value.strip(_HEXADECIMAL + "-")


def is_uuid(value: str) -> bool:
    return is_hexadecimal(value) and [len(part) for part in value.split("-")] == [8, 4, 4, 4, 12]


def is_numbered_name(value: str) -> bool:
    """Such as `us-east-1` and `shop_v2`. People end a password in more digits."""
    return value.islower() and value[-1].isdigit() and is_only_words(value[:-1])


def is_code_in_groups(value: str) -> bool:
    """Such as `7KQ2M-X9PLA-44RTE`, as licences and recovery codes are written."""
    groups = value.split("-")
    if len(groups) < 2 or len(set(map(len, groups))) > 1 or len(groups[0]) < 4:
        return False
    return any(group.isalnum() and has_digit(group.rstrip(DIGITS)) for group in groups)


def is_random(value: str) -> bool:
    """Long, and made of neither words nor dates, as what a machine makes."""
    if len(value) < _SHORTEST_RANDOM or not value.isascii() or " " in value:
        return False
    if is_hexadecimal(value):
        return bool(value.strip(DIGITS + "-"))
    if _is_a_jumble_in_capitals(value) or _is_padded_base64(value):
        return True
    if _share_of_words(_without_terms(value)) > 0.55 or _is_an_alphabet(value):
        return False
    if _is_a_pattern(value):
        return False
    longest = max(map(len, pieces(value)), default=0)
    return longest >= _SHORTEST_RANDOM or _share_of_changes(value) > 0.25


def _is_a_jumble_in_capitals(value: str) -> bool:
    """Its runs of letters often pass for words, but no name has digits in so many places."""
    return value.isalnum() and value.isupper() and value.translate(_SHAPES).count("0A") >= 3


def _is_padded_base64(value: str) -> bool:
    is_padded = value.endswith("==") and len(value) % 4 == 0
    return is_padded and not value[:-2].strip(ALPHANUMERIC + "+/")


def _is_a_pattern(value: str) -> bool:
    brackets = sum(map(value.count, "()[]{}|\\"))
    return brackets > max(len(value) / 6, 3)


def _is_an_alphabet(value: str) -> bool:
    return LOWER in value and UPPER in value and value.startswith((LOWER, UPPER, DIGITS))


def is_jumbled(value: str) -> bool:
    """Random beyond doubt, with both cases and digits. Hashes and most ids have one case."""
    shape = value.removeprefix("0x").translate(_SHAPES)
    has_every_kind = "a" in shape and "A" in shape and "0" in shape
    return has_every_kind and _share_of_changes(value) > 0.28 and _share_of_words(value) < 0.5


def is_pronounceable(word: str) -> bool:
    sounds = word.translate(_SOUNDS)
    has_rare_letter = any(letter in word for letter in "jqxz")
    return "v" in sounds and not sounds.startswith("ccc") and not has_rare_letter


def _share_of_words(value: str) -> float:
    letters = 0
    for piece in pieces(value):
        if piece.isupper():
            piece = piece.lower()
        for run in piece.translate(_WITHOUT_CAPITALS_OR_DIGITS).split():
            sounds = run.translate(_SOUNDS)
            if len(run) >= 3 and "v" in sounds and "ccccc" not in sounds:
                letters += len(run) + 1  # With the capital or the separator before it.
    return letters / len(value)


def _share_of_changes(value: str) -> float:
    shape = value.translate(_SHAPES)
    return sum(map(shape.count, ("aA", "AAa", "a0", "0a", "A0", "0A"))) / len(value)


def is_like_a_password(value: str) -> bool:
    """One word with digits or symbols in it, which is no term, version or quantity."""
    value = value.rstrip("!?")
    if len(value) < _SHORTEST_PASSWORD or " " in value or _is_a_quantity(value):
        return False
    if _is_a_pattern(value):
        return False
    rest = _without_terms(value)
    has_symbol = any(symbol in rest[1:] for symbol in "!@#$%^&*")
    has_letter = rest.lower() != rest.upper()
    if has_letter and (has_digit(rest) or has_symbol):
        return True
    return value.isalpha() and _share_of_changes(value) > 0.2 and _share_of_words(value) < 0.5


def _without_terms(value: str) -> str:
    """With a plain word in the place of each."""
    lowered = value.lower()
    for term in _TERMS:
        if term in lowered and (start := value.lower().find(term)) >= 0:
            value = value[:start] + "Term" + value[start + len(term) :]
    return value


def _is_a_quantity(value: str) -> bool:
    for start in ("#", "0x"):  # A colour, or a constant.
        if value.startswith(start) and len(value) <= 10 and is_hexadecimal(value[len(start) :]):
            return True
    number = value.lstrip("v^~>=")
    if not number[:1].isdigit():
        return False
    unit = number.lstrip(DIGITS + ".,:/-+").lower()
    is_version = number.count(".") >= 2 and number.partition(".")[0].isdigit()
    return is_version or unit in _UNITS or unit.removesuffix("s") in _UNITS


def is_common_word(value: str) -> bool:
    word = value.lower().rstrip("!?")
    return word in _COMMON_WORDS or (word.isalpha() and word.endswith("ed"))


def is_like_an_adjective(word: str) -> bool:
    return word.endswith(_ADJECTIVE_ENDINGS)


def names_itself(value: str) -> bool:
    """As in `user:password@host`."""
    return value.lower() in ("password", "passwd", "pass", "pwd", "token")


def is_stand_in(value: str) -> bool:
    """A variable, a blank to fill in, or the place where the secret is kept."""
    if value.startswith(_PLACEHOLDER_STARTS) or any(part in value for part in _PLACEHOLDER_PARTS):
        return True
    if value in _YAML_TAGS or _is_a_variable(value) or _is_a_location(value):
        return True
    if "xxxx" in value or "XXXX" in value or not value.strip("xX*.-_#?=| "):
        return True
    if _PLACEHOLDER_WORDS.isdisjoint(pieces(value.lower())):
        return False
    return not any(is_like_a_password(piece) for piece in pieces(value))


def _is_a_variable(value: str) -> bool:
    if value.startswith("%") and value.endswith("%"):
        return True
    if value.endswith("}") and value.rpartition("{")[2][:-1].replace(".", "").isidentifier():
        return True
    if not value.startswith("$"):
        return False
    name = value[1:].partition("->")[0]
    if name.strip(ALPHANUMERIC + "_:.-$/"):
        return False
    return name.isupper() or name.isdigit() or not has_digit(name) or "_" in name


def _is_a_location(value: str) -> bool:
    if "://" in value or value.startswith("arn:"):
        return True
    if value.rstrip(DIGITS + ":").endswith(_FILE_ENDINGS):
        return True
    if value.startswith(_SYSTEM_FOLDERS):
        return True
    is_like_a_path = value.startswith(_PATH_STARTS) or value.count("/") >= 2
    return is_like_a_path and _share_of_changes(value) < 0.25
