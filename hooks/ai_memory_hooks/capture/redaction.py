"""Replaces secrets with a visible mark.

A rule's pattern is compiled only when one of its clues is in the text, so most hooks never
import `re`.
"""

MARK = "[REDACTED]"

_KEY_KINDS = "api|access|secret|private|account|auth|signing|encryption|master"
# How the name of a secret ends, and the pattern for it.
_NAMES = {
    **{end: end for end in "password passwd passphrase _pass _pwd secret token key_base".split()},
    **{end: end for end in ("credential", "credentials")},
    "key": f"(?:{_KEY_KINDS})[_-]?key",
}
_VALUE = r"[^\s\"'`&;,<>(){}\[\]\\]"

# The other arguments of one command, which may go on over continued lines.
_ARGUMENTS = r"(?: (?:[^\n;&|]|\\\n){0,400}?)??(?<=\s)"
# A variable in capitals, whose whole value goes, whatever characters it holds.
_VARIABLE_CLUES = ("KEY", "PASS", "PASSWORD", "SECRET", "TOKEN")
_VARIABLE = (
    r"(?<!PUBLIC_)((?:_KEY|(?<![A-Z])PASS|PASSWORD|SECRET|TOKEN)(?:_(?!FILE|PATH|URL|NAME|ID)[A-Z0-9]{1,12})?=)"
    r"(?![$\"'=]|\[RED)[^\s\"']{3,}"
)

# Clues in lower case, then a pattern. Its first group stays, and the rest of the match goes.
_RULES: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        ("private key",),
        r"()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z)",
    ),
    # What is left of a key whose first line was trimmed away.
    (("private key",), r"(?m)()^(?:[A-Za-z0-9+/=]{1,80}\r?\n){1,200}-----END [A-Z ]*PRIVATE KEY-+"),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"()(?:gh[pousr]|github_pat)_[A-Za-z0-9_]{16,}",
    ),
    (
        ("sk-",),
        r"()(?<![A-Za-z0-9])sk-(?=[A-Za-z_-]{0,80}\d)[A-Za-z0-9_-]{20,}|()sk-ant-[\w-]{16,}",
    ),
    (("k_live_", "k_test_", "whsec_"), r"()(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("akia", "asia"), r"()(?:AKIA|ASIA)[A-Z0-9]{16}"),
    (("aiza", "ya29.", "gocspx-"), r"()(?:AIza|ya29\.|GOCSPX-)[A-Za-z0-9_-]{24,}"),
    (("xox", "xapp-"), r"()(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    (("/services/t", "/webhooks/"), r"(hooks\.slack\.com/services/|/api/webhooks/\d+/)[\w/-]{20,}"),
    (
        ("glpat-", "pypi-", "aim_", "age-secret-key-", "xai-"),
        r"()(?<![A-Za-z0-9])(?:glpat-|pypi-Ag|aim_|AGE-SECRET-KEY-|xai-)[A-Za-z0-9_-]{20,}",
    ),
    (
        ("npm_", "hf_", "gsk_", "dop_v1_", "shpat_"),
        r"()(?<![A-Za-z0-9])(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}",
    ),
    (("sg.",), r"()SG\.[\w-]{16,64}\.[\w-]{16,}"),
    (("eyj",), r"()(?<![A-Za-z0-9_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    (
        ("://",),
        r"(://[^\s/:@]{0,200}:)(?:[^\s/]{1,300}|(?!\d+/)[^\s@]{1,100})(?=@)"
        r"|(https?://)[\w-]{20,200}(?=@)|([?&](?:sig|X-Amz-Signature)=)[\w%+/=-]{16,}",
    ),
    (
        ("authorization", "cookie:"),
        r"(?i)(authorization[\"']?[ \t]{0,9}[:=][ \t]{0,9}[\"']?(?:basic|bearer|token|digest) )"
        r"[\w.~+/=-]{4,}|(\bcookie:[ \t]{0,9})[\w.-]{1,80}=[^\n\"']+",
    ),
    (("bearer ",), r"(?i)(\bbearer )(?=[A-Za-z._-]{0,80}\d)[\w.~+/=-]{12,}"),
    (("curl",), rf"(\bcurl\b{_ARGUMENTS}(?:-u ?|--user[ =])[\"']?[^\s:]{{1,100}}:)[^\s\"']+"),
    (("mysql",), rf"((?<!--name )\bmysql(?:dump|admin)?{_ARGUMENTS}-p)(?!\d+:\d)\S+"),
    (
        ("sshpass", " login ", "redis-cli"),
        rf"((?:\bsshpass|\b(?:docker|podman|registry) login){_ARGUMENTS}-p ?"
        rf"|\bredis-cli{_ARGUMENTS}-a )(?![\"']?\$)\S+",
    ),
    (
        ("password '", "identified by", "<password>", "key-data:", "_key ", ";pwd=", "; pwd="),
        r"(?i)((?:password|identified by) ')[^'\n]+|(<password>)[^<\n]+|(; ?pwd=)[^;\s\"']+"
        r"|(key-data: |aws_secret_access_key )[\w/+=]{16,}",
    ),
)
# What follows a name: a quoted value; NAME=value; a spaced value that is no ordinary word.
_QUOTED = r"((?:\\?[\"'])?[ \t]*+(?:=>|:=|[:=]|is)[ \t]*+\\?[\"'])(?![$<{]|\[RED)[^\"'\n]{4,}"
_BARE = rf"(?![$=-]|(?:none|null|true|false)\b){_VALUE}{{3,}}+(?![(\[])"
_SPACED = (
    r"([\"']?(?:[ \t]*+[:=]| is)[ \t]*+)(?![$:=])"
    rf"(?={_VALUE}{{0,80}}?[\d!@#%*]|(?<=password: )\S{{6,80}}(?:\n|\Z)|[a-z/+]{{24}})"
    rf"{_VALUE}{{6,}}+(?![(\[])"
)


def redact(text: str) -> str:
    lowered = text.lower()
    patterns = [pattern for clues, pattern in _RULES if any(clue in lowered for clue in clues)]
    if "=" in text and any(f"{clue}=" in text or f"{clue}_" in text for clue in _VARIABLE_CLUES):
        patterns.append(_VARIABLE)
    if names := "|".join(name for end, name in _NAMES.items() if _is_given_a_value(end, lowered)):
        patterns.append(rf"(?i)(?<!unexpected )({names})(?:{_QUOTED}|(=)(?!\1\b){_BARE}|{_SPACED})")
        if "--" in text:
            patterns.append(rf"(?i)(--[\w-]{{0,30}}(?:{names}) [\"']?){_BARE}")
    for pattern in patterns:
        import re

        text = re.sub(pattern, lambda match: "".join(match.groups("")) + MARK, text)
    return text


def _is_given_a_value(name: str, text: str) -> bool:
    """A quick look that spares "3 passed" and "KeyError" the cost of the pattern."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        after = text[end : end + 40].lstrip("\\\"' \t")
        is_flag = "--" in text[max(start - 48, 0) : start].rpartition(" ")[2]
        if is_flag or after.startswith(("=", ":", "is")):
            return True
        start = text.find(name, end)
    return False


def clean(text: str) -> str:
    """Captured text as it may be stored: no terminal codes, valid Unicode and no secrets."""
    if "\x1b" in text:
        import re

        text = re.sub(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))?", "", text)
    text = text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode()
    return redact(text)
