"""Just enough shell syntax to tell what a command line runs and which paths it names."""

REDIRECTIONS = ("<", "<<", "<<<", ">", ">>", ">&")

# Programs that only show things. Their output is file content, and their failure is no news.
_LOOKERS = frozenset(
    "awk basename bat cat cd cut date df diff dirname du echo egrep env fd fgrep file find grep "
    "head jq less ls more nl od popd printenv printf ps pushd pwd readlink realpath rg sed sleep "
    "sort stat strings tac tail test tr tree true type uniq wc which whoami xxd yq [ [[ base64 "
    "for read journalctl pgrep command get-content get-childitem select-string".split()
)
_KEYWORDS = frozenset("if then else elif fi while until do done { } !".split())
_LOG_VIEWERS = ("docker", "podman", "kubectl", "docker-compose")
_GIT_LOOKERS = frozenset("blame branch diff grep log ls-files rev-parse show status".split())


def without_heredocs(command: str) -> str:
    """A here-document is usually a file's content, which is not ours to keep."""
    if "<<" not in command:
        return command
    kept, closer = [], ""
    for line in command.split("\n"):
        if closer:
            closer = "" if line.strip() == closer else closer
            continue
        kept.append(line)
        _, mark, rest = line.replace("<<<", "").partition("<<")
        word = "".join(rest.lstrip("-").split()[:1]).strip("'\"\\;)")
        if mark and word.replace("-", "_").replace(".", "_").isidentifier():
            closer = word
    return "\n".join(kept)


def simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a list or pipeline. A redirection is a word of its own."""
    commands: list[list[str]] = [[]]
    word = quote = ""
    escaped = in_comment = False
    for char in without_heredocs(command).replace("\\\n", " ") + "\n":
        if in_comment := char != "\n" and (in_comment or (char == "#" and not word + quote)):
            continue
        if escaped:
            # Before anything else, a backslash is more likely part of a Windows path.
            word += char if char in " '\"\\;()|&$<>" else "\\" + char
            escaped = False
        elif char == "\\" and quote != "'":
            escaped = True
        elif quote:
            word, quote = (word, "") if char == quote else (word + char, quote)
        elif word + char in REDIRECTIONS:
            word += char
        else:
            if word in REDIRECTIONS or (word and char in " \t\r\n;|&()<>"):
                if not (word.isdigit() and char in "<>"):
                    commands[-1].append(word)
                word = ""
            if char in "'\"":
                quote = char
            elif char in "\n;|&()":
                commands.append([])
            elif char not in " \t\r":
                word += char
    commands[-1] += word.split()  # What an unclosed quote left over.
    return [bare for words in commands if (bare := _without_keywords(words))]


def _without_keywords(words: list[str]) -> list[str]:
    while words and words[0] in _KEYWORDS:
        words = words[1:]
    return words


def is_lookup(words: list[str]) -> bool:
    program = words[0].rpartition("/")[2].lower()
    if program == "git":
        pairs = zip(words, words[1:], strict=False)  # noqa: RUF007
        verbs = (word for before, word in pairs if word[0] != "-" and before not in ("-C", "-c"))
        return next(verbs, "") in _GIT_LOOKERS
    if program in _LOG_VIEWERS:
        return "logs" in words[1:3]
    if program == "xargs":
        return any(word in _LOOKERS for word in words[1:])
    return program in _LOOKERS and not (program == "env" and len(words) > 1)
