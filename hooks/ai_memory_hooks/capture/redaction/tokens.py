"""Secrets that need no label: a known prefix, a known form, or a long jumble that stands alone."""

from ai_memory_hooks.capture.redaction import looks
from ai_memory_hooks.capture.redaction.clues import ALPHANUMERIC, DIGITS, TOKEN_CHARACTERS, Span
from ai_memory_hooks.capture.redaction.reading import (
    line_after,
    line_before,
    skip,
    skip_all,
    skip_back,
)

# These are found inside a word too, such as after an escaped line break.
_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- glcbt- ATATT3 ATCTT3 dckr_pat_
    dckr_oat_ sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- pplx- tvly- nvapi- lsv2_ pcsk_ sk_live_
    sk_test_ rk_live_ rk_test_ whsec_ shpat_ shpss_ shpca_ sq0atp- sq0csp- xkeysib- xoxa- xoxb-
    xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- ya29. GOCSPX- dop_v1_ doo_v1_ sb_secret_ pscale_
    tskey- pypi-Ag rubygems_ lin_api_ figd_ glsa_ sntrys_ sntryu_ PMAK- NRAK- cfut_ sbp_
    pdl_live_ pdl_sdbx_ AGE-SECRET-KEY- LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJVkFURS
    LS0tLS1CRUdJTiBFQyBQUklWQVRF LS0tLS1CRUdJTiBPUEVOU1NI
    """.split()
# Ordinary names hold these too, so they count only at the start of a word.
_SHORT_PREFIXES = tuple(
    """
    sk- sk_ re_ hf_ r8_ fc- SG. AIza npm_ gsk_ csk- xai- ntn_ secret_ hvs. hvb. hvr. dapi dp.st.
    dp.pt. dp.sa. key- pat-na1- pat-eu1- pat_ nfp_ rnd_ glc_ phx_ pul- sqp_ squ_ bkua_ ops_ fm2_
    fo1_ aim_ ATBB LTAI napi_ waka_ HRKU- CCIPAT_ fw_ vcp_ e2b_ rpa_ xaat- xapt- ABSK
    """.split()
)
_BASE64_PREFIXES = ("sntrys_", "glc_", "fm2_", "xoxd-", "ABSK")
_ENCODED_DASHES = "LS0t"  # How a private key starts in base64, and a certificate too.
_AWS_PREFIXES = ("AKIA", "ASIA")
_AWS_LENGTH = 20
_SHORTEST_BODY = 16

# With no known prefix, a jumble is a secret at these lengths. Longer ones are encoded data.
_SHORTEST_JUMBLE = 32
_LONGEST_JUMBLE = 400
# In a prefix that is not listed, these mark a secret even if it is shorter, or hexadecimal.
_TELLING_WORDS = {"sk", "ak", "pat", "api", "apikey", "secret", "token", "tok", "live"}
_SHORTEST_TELLING_JUMBLE = 24
_BASE64 = ALPHANUMERIC + "+/-_"
# Characters and padding of 30, 32 and 64 bytes.
_KEY_LENGTHS = ((40, 0), (43, 1), (86, 2))
_AROUND_A_LINE = " \t\r\"',"
# Words that say of a jumble that it is public.
_PUBLIC_WORDS = set(
    """
    id ids sha1 sha256 sha384 sha512 hash digest checksum integrity fingerprint etag nonce cursor
    public pub pk publishable site address wallet cid ipfs ssh req request msg resp call toolu
    tooluse chatcmpl trace session cs price file folder doc document sheet base64 encoded next
    h1 sum peer publickey pubkey
    """.split()
)
_PUBLIC_ENDINGS = ("Id", "ID", "Hash", "Sum", "Cursor", "Address", "PageToken")


def find(text: str, long_words: list[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in long_words:
        if found and start < found[-1][1]:
            continue
        word = text[start:end].rstrip(".")
        if span := _token(text, start, word):
            found.append(span)
    return found


def _token(text: str, start: int, word: str) -> Span | None:
    end = start + len(word)
    longest = max(map(len, looks.pieces(word)), default=0)
    if longest < _SHORTEST_BODY and not looks.mixes_cases(word) and not looks.is_random(word[-24:]):
        return None
    if (offset := _prefix_offset(word)) is not None:
        return _with_prefix(text, start + offset, end)
    # A slash or a plus sign may have cut the prefix off.
    first = skip_back(text, start, _BASE64)
    if text.startswith(_BASE64_PREFIXES, first) and looks.is_jumbled(word):
        return _with_prefix(text, first, end)
    if (offset := word.find("eyJ")) >= 0 and word.count(".", offset) >= 2:  # A JSON web token.
        return start + offset, end
    if word.startswith("AA") and text.endswith(":", 0, start):  # A Telegram bot's number and key.
        number = skip_back(text, start - 1, DIGITS)
        if start - number > 6:
            return number, end
    if word.startswith("0") and text.endswith("1//", 0, start):  # A Google refresh token.
        return start - 3, end
    if _has_known_form(word) or _is_a_lone_jumble(text, start, word):
        return start, end
    return _encoded_key(text, start, end)


def _prefix_offset(word: str) -> int | None:
    if word.startswith(_SHORT_PREFIXES):
        prefix = next(filter(word.startswith, _SHORT_PREFIXES))
        if _is_a_body(word[len(prefix) :], is_certain=False):
            return 0
    for prefix in _PREFIXES:
        if prefix in word and _is_a_body(word.partition(prefix)[2], is_certain=True):
            return word.find(prefix)
    for piece in looks.pieces(word):
        is_aws = piece.startswith(_AWS_PREFIXES) and len(piece) == _AWS_LENGTH
        if is_aws and piece.isupper():
            return word.find(piece)
    return None


def _is_a_body(body: str, *, is_certain: bool) -> bool:
    """Whether what follows a prefix is a token's, and not the rest of a name or a row of x."""
    if "xxxxxx" in body.lower():
        return False
    if looks.is_random(body):
        return True
    if is_certain and len(body) >= _SHORTEST_BODY and looks.mixes_cases(body):
        return True
    longest = max(looks.pieces(body), key=len, default="")
    return len(longest) >= _SHORTEST_BODY and (is_certain or looks.has_digit(longest))


def _with_prefix(text: str, start: int, end: int) -> Span:
    if text.startswith((*_BASE64_PREFIXES, _ENCODED_DASHES), start):
        return start, skip_all(text, end, ALPHANUMERIC + "_-+/=%")
    if text.startswith("=", end):  # Padding, and for Atlassian a checksum after it.
        return start, skip_all(text, end, ALPHANUMERIC + "=")
    return start, end


def _has_known_form(word: str) -> bool:
    lengths = [len(part) for part in word.split(".")]
    key, _, region = word.partition("-us")
    is_mailchimp = len(key) == 32 and looks.is_hexadecimal(key) and region.isdigit()
    is_airtable = word.startswith("pat") and lengths == [17, 64]
    is_azure = word[4:6] == "Q~" and len(word) >= 37
    is_discord = len(lengths) == 3 and lengths[0] >= 24 and lengths[1] == 6 and lengths[2] >= 27
    return is_mailchimp or is_airtable or is_azure or (is_discord and looks.is_jumbled(word))


def _is_a_lone_jumble(text: str, start: int, word: str) -> bool:
    """Catches the tokens of services that are not listed, and keys that have no prefix."""
    end = start + len(word)
    # Otherwise it is a part of an address, a path or encoded data.
    if text.endswith(("/", "+", "\\", "#", "%"), 0, start) or text.startswith(("/", "+", "="), end):
        return False
    prefix = _own_prefix(word)
    body = word[len(prefix) :]
    is_telling = len(prefix) <= 20 and not _TELLING_WORDS.isdisjoint(looks.pieces(prefix))
    shortest = _SHORTEST_TELLING_JUMBLE if is_telling else _SHORTEST_JUMBLE
    if not shortest <= len(body) <= _LONGEST_JUMBLE or "." in body[-shortest:]:
        return False
    if not (looks.is_jumbled(body) or (is_telling and body.isalnum() and looks.is_random(body))):
        return False
    is_a_compilers_symbol = word.startswith(("_Z", "__Z", "_R"))
    if is_a_compilers_symbol or any(map(_says_public, looks.pieces(prefix))):
        return False
    return _stands_alone(text, start, end)


def _encoded_key(text: str, start: int, end: int) -> Span | None:
    """Base64 of just the length that keys have."""
    start = skip_back(text, start, _BASE64)
    end = skip(text, end, _BASE64)
    padded_end = skip(text, end, "=")
    key = text[start:end]
    if (len(key), padded_end - end) not in _KEY_LENGTHS or not looks.is_jumbled(key):
        return None
    if text.endswith((".", "\\", "#", "%", "$", ","), 0, start) or looks.is_stand_in(key):
        return None
    is_in_a_name = "-" in key or "_" in key or text[end : end + 2].lstrip(".").isalnum()
    if padded_end == end and (is_in_a_name or key.isalnum()):  # The last is a lone jumble's case.
        return None
    return (start, padded_end) if _stands_alone(text, start, padded_end) else None


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Outside any address or encoded data, and with no word before it that calls it public."""
    before = line_before(text, start)
    if "://" in before.rpartition(" ")[2]:
        return False
    if not before.strip(_AROUND_A_LINE) and _is_among_encoded_lines(text, start, end):
        return False
    for ending in (". ", "? ", "! "):
        before = before.rpartition(ending)[2]
    return not any(map(_says_public, looks.pieces(before)[-3:]))


def _own_prefix(word: str) -> str:
    """Such as `acme_live_`."""
    start = word[: len(word) - len(word.lstrip(TOKEN_CHARACTERS.lower()))]
    prefix = start[: max(start.rfind("_"), start.rfind("-"), start.rfind(".")) + 1]
    return prefix if prefix[:1].isalpha() else ""


def _is_among_encoded_lines(text: str, start: int, end: int) -> bool:
    """As in a certificate."""
    start -= len(line_before(text, start))
    end += len(line_after(text, end))
    for line in (line_before(text, max(start - 1, 0)), line_after(text, end + 1)):
        line = line.strip(_AROUND_A_LINE)
        if len(line) >= 60 and not line.strip(ALPHANUMERIC + "+/="):
            return True
    return False


def _says_public(word: str) -> bool:
    return word.lower() in _PUBLIC_WORDS or word.endswith(_PUBLIC_ENDINGS)
