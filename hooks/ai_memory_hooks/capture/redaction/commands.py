"""Passwords that only a program's own syntax marks, such as `mysql -pX` and `curl -u user:X`."""

from ai_memory_hooks.capture.redaction import looks
from ai_memory_hooks.capture.redaction.clues import LOWER, USER_OPTION, Span
from ai_memory_hooks.capture.redaction.reading import line_before, quoted_at, up_to, word_at

# The option whose value is the password.
_PASSWORD_OPTIONS = {
    "mongo": "-p",
    "sqlcmd": "-P",
    "redis-cli": "-a",
    "sshpass": "-p",
    "ldap": "-w",
    "mosquitto_": "-P",
    "login ": "-p",
    "zip ": "-P",
    "ssh-keygen ": "-N",
    "openssl ": "-k",
    "signtool ": "/p",
}
# For these, a value after a space is something else, such as the database.
_ATTACHED_OPTIONS = {"mysql": "-p", "mariadb": "-p", "7z ": "-p"}
# The options whose value is a user and a password, and what divides the two.
_LOGIN_OPTIONS = {
    "curl": (("-u", "--user", "-U", "--proxy-user"), ":"),
    "http -": (("-a", "--auth"), ":"),
    "smbclient": (("-U", "--user"), "%"),
    "lftp ": (("-u",), ","),
}
_READ_FROM_A_PIPE = ("chpasswd", "sudo -s", "--password-stdin", "--with-token")
_ENDS_OF_A_COMMAND = ("|", "||", "&&", "&", ";", "#")
_MOST_WORDS = 40
_LONGEST_COMMAND = 2000


class _Word:
    """An argument without its quotes."""

    def __init__(self, start: int, text: str) -> None:
        self.start = start
        self.text = text

    def after(self, length: int) -> "_Word":
        rest = self.text[length:]
        if quoted := quoted_at(rest, 0):
            return _Word(self.start + length + quoted[0], rest[quoted[0] : quoted[1]])
        return _Word(self.start + length, rest)


def find(text: str, programs: list[tuple[int, str]]) -> list[Span]:
    found = []
    for start, program in programs:
        if text[start - 1 : start].isalnum() and not text.endswith("un", 0, start):  # As in unzip.
            continue
        for word in _passwords(text, start, program):
            if not looks.is_stand_in(word.text) and not looks.names_itself(word.text):
                found.append((word.start, word.start + len(word.text)))
    return found


def _passwords(text: str, start: int, program: str) -> list[_Word]:
    if program in _READ_FROM_A_PIPE:
        return _echoed(text, start, program) or _here_string(text, start, program)
    words = _words(text, start)
    if program == USER_OPTION:
        values = [value for value in _values(words, ("-p", "-P")) if "/" not in value.text]
        return [value for value in values if looks.is_like_a_password(value.text)]
    if program in _PASSWORD_OPTIONS:
        values = _values(words, (_PASSWORD_OPTIONS[program],))
        # sshpass runs another program, which has options of its own.
        return [value for value in values[:1] if _is_no_port_or_word(value.text)]
    if program in _ATTACHED_OPTIONS:
        values = [word.after(2) for word in words if word.text.startswith("-p")]
        if text.endswith("/", 0, start) and not text.endswith("bin/", 0, start):
            return []  # A folder of that name.
        return [value for value in values if _is_no_port_or_word(value.text)]
    if program in _LOGIN_OPTIONS:
        options, divider = _LOGIN_OPTIONS[program]
        return [_of_login(value, divider) for value in _values(words, options)]
    return _by_place(program, words)


def _words(text: str, start: int) -> list[_Word]:
    """One command, which may go on over continued lines."""
    command = text[start : start + _LONGEST_COMMAND].replace("\\\n", "  ")
    command = up_to(command, "\n", "`")
    words: list[_Word] = []
    position = 0
    for _ in range(_MOST_WORDS):
        position = len(command) - len(command[position:].lstrip())
        word = word_at(command, position)
        if quoted := quoted_at(command, position):
            words.append(_Word(start + quoted[0], command[quoted[0] : quoted[1]]))
            position = quoted[1] + 1
        elif word and word not in _ENDS_OF_A_COMMAND:
            words.append(_Word(start + position, _without_ending(word)))
            position += len(word)
            if word.endswith(";"):
                break
        else:
            break
    return words


def _without_ending(word: str) -> str:
    """The command itself may stand in quotes, or in a sentence."""
    word = word.rstrip(";,")
    for quote in "\"'":
        if word.count(quote) == 1:
            word = up_to(word, quote)
    return word


def _values(words: list[_Word], options: tuple[str, ...]) -> list[_Word]:
    values = []
    for number, word in enumerate(words):
        name = up_to(word.text, "=")
        if word.text in options or _is_a_cluster_ending_in_u(word.text, options):
            values += words[number + 1 : number + 2]
        elif name in options:
            values.append(word.after(len(name) + 1))
        elif word.text[:2] in options and word.text[2:].strip(LOWER):  # Not a longer option.
            values.append(word.after(2))
    return values


def _is_a_cluster_ending_in_u(word: str, options: tuple[str, ...]) -> bool:
    """Such as curl's `-su`."""
    return "-u" in options and word.startswith("-") and word[1:].isalpha() and word.endswith("u")


def _is_no_port_or_word(value: str) -> bool:
    """`docker run --name mongo -p 27017:27017` names a program too, and so does a sentence."""
    is_numeric = not value.removesuffix("/tcp").strip("0123456789.:")
    is_port = is_numeric and (":" in value or len(value) <= 5)
    return not is_port and not value.startswith("-") and not looks.is_common_word(value)


def _of_login(login: _Word, divider: str) -> _Word:
    user, _, password = login.text.partition(divider)
    if len(password) <= 1 and looks.is_random(user):  # A key in the place of the user.
        return _Word(login.start, user)
    if user.isdigit() and password.isdigit():  # Docker's user and group.
        return _Word(login.start, "")
    return login.after(len(user) + 1)


def _by_place(program: str, words: list[_Word]) -> list[_Word]:
    texts = [word.text for word in words]
    plain = [word for word in words[1:] if not word.text.startswith("-")]
    if program == "secret set ":
        return _values(words, ("--body", "-b", "--value"))
    if program == "convertto-securestring" and "-asplaintext" in map(str.lower, texts):
        return plain[:1]
    if program == "htpasswd" and any(text.startswith("-") and "b" in text for text in texts):
        return plain[1:][-1:]
    if program == "rabbitmqctl " and texts[1:2] in (["add_user"], ["change_password"]):
        return plain[2:3]
    if program == "sqlplus ":
        logins = [_Word(word.start, word.text.rpartition("@")[0] or word.text) for word in plain]
        return [_of_login(login, "/") for login in logins[:1]]
    if program == "xfreerdp ":
        return [word.after(3) for word in words if word.text.startswith("/p:")]
    if program == "mc alias set ":
        return plain[5:6]
    if program == "snmp":
        communities = _values(words, ("community", "-c"))
        return [word for word in communities if looks.is_like_a_password(word.text)]
    if program == "net user ":
        return [word for word in words[3:4] if looks.is_like_a_password(word.text)]
    if program == "net use " and any(text.startswith("/user:") for text in texts):
        others = [word for word in words[2:] if not word.text.startswith(("/", "\\"))]
        return [word for word in others if looks.is_like_a_password(word.text)]
    return []


def _here_string(text: str, start: int, program: str) -> list[_Word]:
    """`sudo -S command <<< X`"""
    if program == "sudo -s" and not text.startswith("sudo -S", start):
        return []
    values = _values(_words(text, start), ("<<<",))
    return [_of_login(word, ":") for word in values] if program == "chpasswd" else values


def _echoed(text: str, start: int, program: str) -> list[_Word]:
    """What `echo` pipes into a program that reads a password."""
    line = line_before(text, start)
    source, pipe, _ = line.rpartition("|")
    echo = max(source.rfind("echo "), source.rfind("printf "))
    if not pipe or echo < 0:
        return []
    if program == "sudo -s" and not text.startswith("sudo -S", start):
        return []
    last = _words(text, start - len(line) + echo)[1:][-1:]
    return [_of_login(word, ":") for word in last] if program == "chpasswd" else last
