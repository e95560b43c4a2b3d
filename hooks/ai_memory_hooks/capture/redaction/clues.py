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
    *"password passwd passphrase passcode pass pwd pw psk pin rootpw bindpw passwords".split(),
    *"passwort kennwort wachtwoord lösenord passord adgangskode kodeord salasana".split(),
    *"contraseña contrasena senha hasło hasła hasłem heslo jelszó jelszav şifre parola".split(),
    *"парол κωδικός סיסמה पासवर्ड รหัสผ่าน".split(),
    *"密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 패스워드".split(),
    *("salasana on", "mot de passe", "mdp", "mật khẩu", "kata sandi"),
    *("كلمة المرور", "كلمة السر", "رمز عبور"),
)
# Many languages add an ending for "the", "my" or a case.
_INFLECTED_LABELS = set(
    """
    password passwort lösenord passord adgangskode kodeord salasana jelszó jelszav şifre parola
    парол токен ключ
    """.split()
)
_LONGEST_ENDING = 3
SECRET_LABELS = (
    *"secret token authorization jeton secreto secreta secrète segredo токен секрет".split(),
    *"密钥 秘钥 密鑰 金鑰 秘密鍵 令牌 トークン シークレット 토큰 시크릿".split(),
    *("recovery code", "recovery codes", "backup code", "backup codes"),
)
# These name ordinary things too, so their value must look random.
KEY_LABELS = (
    *"key keys tokens secrets salt bearer _pat appid sessionid sig signature".split(),
    *"dockerconfigjson pepper seed totp _pk".split(),
    *("access code", "código de acceso", "?code", "&code"),
    *"schlüssel clé clave chave chiave sleutel klucz anahtarı ключ מפתח مفتاح キー 키".split(),
)
# A user's name may stand between these and the secret.
LOGIN_LABELS = tuple(
    "auth login creds credential credentials zugangsdaten identifiants credenciales".split()
)
# A user's name must.
USER_LABELS = ("log in", "sign in", "account", "логин", "账号", "账户", "アカウント", "계정")
# These users' names are labels themselves, as in `admin/X`.
ADMINISTRATORS = ("admin/", "admin /", "root/", "root /")
# Their value is a row of plain words.
PHRASE_LABELS = ("mnemonic", "seed phrase", "seed_phrase", "recovery phrase", "助记词")
_LABELS = (
    *(*PASSWORD_LABELS, *SECRET_LABELS, *KEY_LABELS, *LOGIN_LABELS, *PHRASE_LABELS),
    *("cookie", "identified"),
)

# How the names of programs start that take a password with no label. `commands` knows where.
_PROGRAMS = (
    *"curl mysql mariadb mongo sqlcmd redis-cli sshpass ldap htpasswd smbclient mosquitto_".split(),
    *("login ", "http -", "zip ", "7z ", "rabbitmqctl ", "convertto-securestring", "secret set "),
    *("chpasswd", "sudo -s", "--password-stdin", "--with-token"),
    *("sqlplus ", "lftp ", "xfreerdp ", "ssh-keygen ", "openssl ", "net use ", "net user "),
    *("signtool ", "mc alias set ", "snmp"),
)
# Any program that is given a user.
USER_OPTION = " -u "
# How the names of functions end that take a user and then a password.
LOGIN_CALLS = tuple(
    """
    connect( connection( login( signin( sign_in( authenticate( auth( credential( credentials(
    client( pdo( mysqli( sequelize( wifi.begin( bind_s( auth.basic(
    createuser( create_user( superuser(
    """.split()
)
# These take a key or a password after the data.
SIGNING_CALLS = tuple(".sign( jwt.verify( jwt.encode( jwt.decode( hmac( hmac.new( crypt(".split())
# These take it first.
HASHING_CALLS = tuple("bcrypt.hash( hashsync( hashpw( password_hash( cookieparser(".split())
# Webhooks and services whose addresses go on with a secret.
SECRET_PATHS = tuple(
    """
    hooks.slack.com/services/ hooks.slack.com/triggers/ /api/webhooks/ hooks.zapier.com/hooks/
    .alchemy.com/v2/ .infura.io/v3/ .quiknode.pro/
    """.split()
)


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
                if _ends_a_word(text, end_of_label(text, start, label)):
                    found.append((start, label))
    if "/" in text or "@" in text:
        found += _labels_of_users(lowered)
    return sorted(found)


def _labels_of_users(lowered: str) -> list[tuple[int, str]]:
    """These are common in prose and in paths, which are spared a second look."""
    found = []
    if " / " in lowered or "@" in lowered:
        for label in USER_LABELS:
            found += [(start, label) for start in positions(lowered, label)]
    for label in ADMINISTRATORS:
        for start in positions(lowered, label):
            if lowered.endswith((" ", "("), 0, start):
                found.append((start, label))
    return found


def end_of_label(text: str, start: int, label: str) -> int:
    """With its grammatical ending, if it has one."""
    end = start + len(label)
    if label not in _INFLECTED_LABELS:
        return end
    for length, character in enumerate(text[end : end + _LONGEST_ENDING + 1] + " "):
        if not character.islower():
            return end + length if length <= _LONGEST_ENDING else end
    return end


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


def calls(lowered: str) -> list[tuple[int, str]]:
    found = []
    if "(" in lowered:
        for call in (*LOGIN_CALLS, *SIGNING_CALLS, *HASHING_CALLS):
            found += [(start, call) for start in positions(lowered, call)]
    return found


def has_address(text: str) -> bool:
    if ":5432:" in text or "jdbc:oracle:" in text:
        return True
    if "@" in text and ("://" in text or "@tcp(" in text):
        return True
    return "/" in text and any(place in text for place in SECRET_PATHS)


def has_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text or "Private-Lines:" in text
