"""The quick first look at a text: where a secret could be. Most texts get no second look."""

MARK = "[REDACTED]"
Span = tuple[int, int]  # Start and end in the text.

DIGITS = "0123456789"
LOWER = "abcdefghijklmnopqrstuvwxyz"
UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
ALPHANUMERIC = DIGITS + LOWER + UPPER
TOKEN_CHARACTERS = ALPHANUMERIC + "_-.~"
_SHORTEST_TOKEN = 20

# Labels, in lower case. What follows a password's label may be any word that a person chose.
PASSWORD_LABELS = (
    *"password passwd passphrase passcode pass pwd pw psk pin".split(),
    *"passwort kennwort wachtwoord lösenord passord adgangskode salasana".split(),
    *"contraseña contrasena senha hasło heslo jelszó şifre şifrem şifresi".split(),
    *"parola parolam parolası rootpw bindpw passwords".split(),
    *"пароль парола κωδικός סיסמה पासवर्ड รหัสผ่าน".split(),
    *"密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 패스워드".split(),
    *("mot de passe", "mdp", "mật khẩu", "kata sandi", "كلمة المرور", "كلمة السر", "رمز عبور"),
)
SECRET_LABELS = (
    *"secret token authorization jeton secreto secreta secrète segredo токен секрет".split(),
    *"密钥 秘钥 密鑰 金鑰 秘密鍵 令牌 トークン シークレット 토큰 시크릿".split(),
)
# These name ordinary things too, so their value must look random.
KEY_LABELS = (
    *"key keys tokens secrets salt bearer _pat appid sessionid sig signature".split(),
    *"dockerconfigjson".split(),
    *("access code", "código de acceso"),
    *"schlüssel clé clave chave chiave sleutel klucz anahtarı ключ キー 키".split(),
)
# A user's name may stand between these and the secret.
LOGIN_LABELS = tuple("auth login creds credential credentials zugangsdaten identifiants".split())
_LABELS = (*PASSWORD_LABELS, *SECRET_LABELS, *KEY_LABELS, *LOGIN_LABELS, "cookie", "identified")

# How the names of programs start that take a password with no label. `commands` knows where.
_PROGRAMS = (
    *"curl mysql mariadb mongo sqlcmd redis-cli sshpass ldap htpasswd smbclient mosquitto_".split(),
    *("login ", "http -", "zip ", "7z ", "rabbitmqctl ", "convertto-securestring", "secret set "),
    *("chpasswd", "sudo -s", "--password-stdin", "--with-token"),
    *("sqlplus ", "lftp ", "xfreerdp ", "ssh-keygen ", "openssl ", "net use "),
)
# Any program that is given a user.
USER_OPTION = " -u "


def positions(text: str, clue: str) -> list[int]:
    found = []
    position = text.find(clue)
    while position >= 0:
        found.append(position)
        position = text.find(clue, position + len(clue))
    return found


def mask_of(characters: str) -> bytes:
    """A table for `runs`."""
    table = bytearray(b" " * 256)
    for code in characters.encode():
        table[code] = ord("x")
    return bytes(table)


def runs(text: str, mask: bytes, shortest: int) -> list[Span]:
    """The unbroken stretches of a mask's characters."""
    masked = text.encode("ascii", "replace").translate(mask) + b" "
    wanted = b"x" * shortest
    found = []
    start = masked.find(wanted)
    while start >= 0:
        end = masked.find(b" ", start)
        found.append((start, end))
        start = masked.find(wanted, end)
    return found


_TOKEN_MASK = mask_of(TOKEN_CHARACTERS)


def long_words(text: str) -> list[Span]:
    """Those that could be tokens: not names in lower case, such as a test's or a file's."""
    found = []
    for start, end in runs(text, _TOKEN_MASK, _SHORTEST_TOKEN):
        if text[start:end].strip(LOWER + "_-."):
            found.append((start, end))
    return found


def labels(text: str, lowered: str) -> list[tuple[int, str]]:
    """Each label with its position, in order."""
    found = []
    for label in _LABELS:
        if label in lowered:
            for start in positions(lowered, label):
                if _ends_a_word(text, start + len(label)):
                    found.append((start, label))
    return sorted(found)


def _ends_a_word(text: str, end: int) -> bool:
    """Spares "3 passed" and "KEYBOARD" a second look."""
    following = text[end : end + 1]
    if not following.isalpha() or not text[end - 1 : end + 1].isascii():
        return True
    return following.isupper() and text[end - 1].islower()


def programs(lowered: str) -> list[tuple[int, str]]:
    found = []
    for program in _PROGRAMS:
        if program in lowered:
            found += [(start, program) for start in positions(lowered, program)]
    if " -p " in lowered:
        found += [(start + 1, USER_OPTION) for start in positions(lowered, USER_OPTION)]
    return found


def has_address(text: str) -> bool:
    if "@" in text and ("://" in text or "@tcp(" in text):
        return True
    return "hooks.slack.com/" in text or "/api/webhooks/" in text


def has_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text or "Private-Lines:" in text
