"""Just enough shell syntax to tell what a command line runs and which paths it names."""

REDIRECTIONS = frozenset(("<", "<<", "<<<", ">", ">>", ">&", "2>", "2>>", "2>&"))
SUBSTITUTED = "$"  # Stands for the operator after a command that ran inside `$(…)`.
SHELLS = ("sh", "bash", "zsh", "dash", "pwsh", "powershell", "cmd")

# Programs that only show things, or pass text on. Their output is file content, and their
# failure is no news.
_LOOKERS = frozenset(
    "[ [[ ack ag awk base64 basename bat case cat cd cmp column comm cut date df diff dig dir "
    "dirname du echo egrep esac export eza fd fgrep file find findstr fold for free "
    "grep head hexdump hostname id journalctl jq less local ls lsof md5 md5sum more netstat nl "
    "nproc nslookup objdump od paste pgrep pidof popd printenv printf ps pushd pwd read readlink "
    "realpath rev rg sed seq set sha256sum shasum sleep sort ss stat strings tac tail tee test tr "
    "tree true type uname uniq unset uptime wait wc where whereis which whoami xxd yq zcat "
    # PowerShell, where `@@` is what is left of a here-string.
    "@@ % ? add-content compare-object convertfrom-json convertto-json foreach foreach-object gc "
    "gci join-path measure measure-object pop-location push-location resolve-path select "
    "select-object select-string set-content set-location sls sort-object split-path start-sleep "
    "tee-object test-path where-object write-host write-output".split()
)
_POWERSHELL_LOOKERS = ("get-", "out-", "format-table", "format-list", "$_")
_PACKAGE_LOOKUPS = "info,list,ls,outdated,root,search,show,view,why"
_CONTAINER_LOOKUPS = (
    "images,info,inspect,logs,port,ps,stats,top,version,compose config,compose logs,compose ps,"
    "* inspect,* ls"
)
# The subcommands that only show things. A `*` stands for any one word.
_LOOKING_SUBCOMMANDS = {
    "git": "blame,branch,cat-file,check-attr,check-ignore,cherry,config,count-objects,describe,"
    "diff,diff-tree,for-each-ref,grep,log,ls-files,ls-remote,ls-tree,merge-base,name-rev,"
    "range-diff,reflog,remote,rev-list,rev-parse,shortlog,show,show-ref,status,symbolic-ref,"
    "version,stash list,stash show,submodule status,worktree list",
    "gh": "search,status,* checks,* diff,* list,* status,* view,* watch",
    "glab": "* diff,* list,* status,* view",
    "go": "doc,env,list,version,mod graph,mod why",
    "cargo": "metadata,search,tree",
    "kubectl": "describe,explain,get,logs,top,version",
    "systemctl": "cat,is-active,is-enabled,list-units,show,status",
    "uv": "tree,pip freeze,pip list,pip show",
    **dict.fromkeys(("docker", "docker-compose", "podman"), _CONTAINER_LOOKUPS),
    **dict.fromkeys(("brew", "gem", "npm", "pip", "pip3", "pnpm", "yarn"), _PACKAGE_LOOKUPS),
}
_CHANGES_A_BRANCH = frozenset(("-d", "-D", "--delete", "-m", "-M", "--move"))
_OPTION_REFUSALS = (
    "unknown flag",
    "unknown option",
    "unrecognized option",
    "unrecognized argument",
    "invalid option",
    "illegal option",
    "command not found",
)
_REFUSAL_WITHIN = 300  # Characters, which leaves room for an agent's own first lines.
# Each runs the command that follows it.
_WRAPPERS = frozenset("command env nice nohup rtk sudo time timeout xargs".split())
_OPTIONS_WITH_VALUE = ("-C", "-c", "-f", "-I", "-n", "-R", "-u", "--repo", "--namespace")
_KEYWORDS = frozenset("if then else elif fi while until do done { } !".split())
_SPECIAL = frozenset(" \t\r\n;|&()<>'\"\\#")


def without_heredocs(command: str) -> str:
    """A here-document is usually a file's content, which is not ours to keep."""
    if "@'" in command or '@"' in command:
        command = _without_here_strings(command)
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


def _without_here_strings(command: str) -> str:
    """PowerShell's here-documents open with `@'` at a line's end, and close with `'@`."""
    kept: list[str] = []
    closer = ""
    for line in command.split("\n"):
        if not closer:
            kept.append(line)
        elif line.lstrip().startswith(closer):
            kept[-1] = kept[-1].rstrip() + line.lstrip()
        else:
            continue
        ending = kept[-1].rstrip()
        before, opener = ending[:-2], ending[-2:]
        is_opener = opener in ("@'", '@"') and before[-1:] in ("", " ", "\t", "=", "(", ",")
        # After an odd number of quotes, this one only ends an ordinary string.
        closer = opener[::-1] if is_opener and before.count(opener[1]) % 2 == 0 else ""
    return "\n".join(kept)


def simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a list or pipeline. A redirection is a word of its own."""
    return [words for words, _ in commands_with_operators(command)]


def commands_with_operators(command: str) -> list[tuple[list[str], str]]:
    """Each simple command, and what stands between it and the next, such as `&&` or `)|`."""
    commands: list[tuple[list[str], str]] = []
    words: list[str] = []
    interrupted: list[tuple[list[str], str]] = []  # The commands that wait for a `$(…)` to end.
    word = quote = ""
    escaped = in_comment = False
    text = without_heredocs(command).replace("\\\n", " ").replace(" &>", " >")
    for char in text + "\n":
        if char not in _SPECIAL and not (escaped or in_comment or word in REDIRECTIONS):
            word += char
            continue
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
        elif char == "(" and (interrupted or word.endswith("$") or word == "<"):
            interrupted.append((words, word))
            words, word = [], ""
        else:
            if word in REDIRECTIONS or (word and char in " \t\r\n;|&()<>"):
                if not (word.isdigit() and char in "<>"):
                    words.append(word)
                word = ""
            if char in "'\"":
                quote = char
            elif char in "\n;|&()":
                _add_command(commands, words, SUBSTITUTED if interrupted else char)
                words = []
                if char == ")" and interrupted:
                    words, word = interrupted.pop()
            elif char not in " \t\r":
                word += char
    # What an unclosed quote or bracket left over.
    for unfinished, rest in [*interrupted, (words, word)]:
        _add_command(commands, unfinished + rest.split(), "\n")
    return commands


def _add_command(commands: list[tuple[list[str], str]], words: list[str], operator: str) -> None:
    while words and words[0] in _KEYWORDS:
        words = words[1:]
    if words:
        commands.append((words, operator))
    elif commands and SUBSTITUTED not in (operator, commands[-1][1]):
        last_words, begun = commands[-1]
        commands[-1] = (last_words, begun + operator)


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat")


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removeprefix("$env:").removeprefix("$").isidentifier()


def inline_script(words: list[str]) -> str:
    """The script in `bash -c SCRIPT` or `pwsh -Command SCRIPT`, if that is what this is."""
    if program_name(words[0]) in SHELLS:
        for place, word in enumerate(words[:5]):
            if word.lower() in ("-c", "-lc", "-ec", "-command", "/c"):
                return " ".join(words[place + 1 :])
    return ""


def is_lookup(words: list[str]) -> bool:
    words = _without_wrappers(words)
    if not words or (words[0] in REDIRECTIONS and len(words) <= 2):
        return True
    program = program_name(words[0])
    # A project's own `bin/test` is not the system's.
    is_own = "/" in words[0] and not words[0].startswith(("/", "~", "$"))
    if (program in _LOOKERS and not is_own) or program.startswith(_POWERSHELL_LOOKERS):
        return True
    if program in _LOOKING_SUBCOMMANDS:
        first, second, *_ = [*_operands(words[1:]), "", ""]
        looking = _LOOKING_SUBCOMMANDS[program].split(",")
        if first == "branch" and not _CHANGES_A_BRANCH.isdisjoint(words):
            return False
        return first in looking or f"{first} {second}" in looking or f"* {second}" in looking
    if script := inline_script(words):
        return all(map(is_lookup, simple_commands(script)))
    # A slice of lines in PowerShell: `$lines[0..9]`, or the end of `(Get-Content a)[0..9]`.
    return program.startswith(("$", "[")) and program.endswith("]")


def refused_option(command: str, output: str) -> str:
    """The line that turns down a program or an option of this command, if it opens the output.

    That is all that is kept of a lookup's output, since it tells the next agent what not to try.
    """
    for line in output[:_REFUSAL_WITHIN].splitlines():
        lowered = line.lower()
        if not any(phrase in lowered for phrase in _OPTION_REFUSALS):
            continue
        # What a search looks for is in every line that it prints, but is no option.
        is_of_program = "command not found" in lowered
        words = (word for word in command.split() if is_of_program or word.startswith("-"))
        typed = {word.partition("=")[0].lstrip("-") for word in words}
        # Bash puts the program's name before its complaint, and all others after it.
        named = line.removesuffix(": command not found").split()[-1].strip("-'`\"‘’")
        if named and named in typed:
            return line
    return ""


def _without_wrappers(words: list[str]) -> list[str]:
    while words:
        if is_assignment(words[0]):
            words = words[1:]
        elif words[0].startswith("$") and words[1:2] == ["="]:  # An assignment in PowerShell.
            words = words[2:]
        elif words[:2] in (["command", "-v"], ["command", "-V"]):
            return []
        elif words[:2] in (["rtk", "proxy"], ["rtk", "test"], ["rtk", "err"]):
            words = words[2:]
        elif words[0] in _WRAPPERS:
            words = words[1:]
            while words and (words[0].startswith("-") or words[0][0].isdigit()):
                words = words[2:] if words[0] in _OPTIONS_WITH_VALUE else words[1:]
        else:
            break
    return words


def _operands(arguments: list[str]) -> list[str]:
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if word[0] != "-" and before not in _OPTIONS_WITH_VALUE]
