"""What a step does to files and data, going by its words."""

import re
from functools import lru_cache
from itertools import takewhile

from ai_memory.sessions.commands.arguments import INTERPRETERS
from ai_memory.sessions.commands.steps import ShellStep
from ai_memory_hooks.capture.shell import program_name

_DESTRUCTIVE = re.compile(
    r"""(?ix)
    ^(?:rm|rmdir|unlink|shred|truncate|dd|mkfs\S*|del|rd|remove-item|rimraf|trash|dropdb
       |kill|pkill|killall|taskkill|stop-process|shutdown|reboot)(?:\ |$)
    |^find\ .*\ (?:-delete|-exec\ rm)\b
    |^rsync\ .*--delete
    |^(?:fuser\ -k|flyway\ clean)
    |^ssh\ .*\ (?:rm|kill|pkill)[ ]
    |\ --(?:force-reset|accept-data-loss)\b
    |^git\ (?:-C\ \S+\ )?(?:reset|clean|restore|rm|filter-branch|filter-repo|stash\ (?:drop|clear)
       |worktree\ (?:remove|prune)|(?:branch|tag|update-ref)\ (?:.*\ )?(?:-d|--delete)
       |(?:checkout|switch)\ (?:.*\ )?(?:--|\.|-f|--force|--ours|--theirs|--discard-changes)
       |checkout\ (?:head\ \S+|\S+\.[a-z]+)|gc|submodule\ deinit
       |push\ (?:.*\ )?(?:-f|-d|--force\S*|--delete|--mirror|[+:]\S+))(?:\ |$)
    |^(?:docker|podman|kubectl|helm|terraform|tofu|pulumi|cdk|aws|gcloud|az|gh|fly|heroku)
       \S*\ (?:.*\ )?(?:rm|rmi|rb|prune|down|delete\S*|destroy|uninstall|terminate\S*)(?:\ |$)
    |\b(?:drop\ (?:table|database|schema)|truncate\ table|delete\ from|flushall|flushdb)\b
    |\b(?:db[:\ ](?:drop|reset|wipe)|migrate[:\ ](?:reset|fresh)|manage\.py\ flush|unpublish)\b
    """
)
# Any program's subcommand or task with such a word: `pip uninstall`, `mix ecto.drop`.
_DESTRUCTIVE_VERB = re.compile(
    r"(?:[a-z]+[:.])*(?:rm|delete|destroy|drop|wipe|purge|prune|uninstall|reset|stop|abandon"
    r"|rollback|downgrade)|migrate:refresh|db:schema:load"
)
_ASKING_VERBS = frozenset(
    "describe has-session info inspect list log logs ls search show status view which why".split()
)
_MOST_SUBCOMMANDS = 3
# Lookups to the hook, since their output is a file's content, which still can write.
_WRITING_LOOKUP = re.compile(
    r"""(?ix)
    ^(?:sed|yq)\ (?:.*\ )?(?:-[a-z]*i|--in-?place)
    |^awk\ .*(?:inplace|>)
    |^sort\ (?:.*\ )?-o\b
    |^find\ .*\ -(?:delete|ok|exec(?:dir)?\ (?!grep|rg|cat|ls|wc|head|stat|file))
    |^(?:source|\.|foreach-object|foreach|%)[ ]
    """
)
_FILE_WRITERS = ("tee", "tee-object", "set-content", "add-content", "out-file")
_REWRITING_OPTION = re.compile(
    r"--(?:fix\S*|write|apply\S*|unsafe|update\S*|snapshot-update|auto-?correct\S*|bless)|-[uwaA]"
    r"|-update"
)
_IN_PLACE = re.compile(r"-[a-z0-9]*i(?:\.\w+)?|--in-?place|--write|--fix")


@lru_cache(maxsize=256)
def is_destructive(step: ShellStep) -> bool:
    """Whether it deletes or stops something, so that nobody should be led to run it again."""
    if step.program == "git" and "commit" in step.words[:4]:
        return False  # Its message may say anything.
    if any(map(_DESTRUCTIVE_VERB.fullmatch, _subcommands(step))):
        return True
    return _DESTRUCTIVE.search(_line(step)) is not None


def only_asks(step: ShellStep) -> bool:
    """Whether a program that we do not know was asked to show something: `helm status`."""
    if step.program == "git":
        return not {"-l", "--list", "diff-index", "diff-files"}.isdisjoint(step.words)
    is_own_script = "/" in step.words[0] or step.program in INTERPRETERS
    return not is_own_script and not _ASKING_VERBS.isdisjoint(_subcommands(step))


def plainly_written(step: ShellStep) -> list[str]:
    """The files whose new content is on the command line."""
    operands = [word for word in step.words[1:] if not word.startswith("-")]
    if step.program in ("cat", "echo", "printf", "@@"):
        return step.output_files
    if step.program in ("set-content", "add-content"):
        return _powershell_path(step.words)
    if step.program == "tee" and "<<" in step.typed:
        return operands[-1:]
    if step.program == "sed" and "-i" in step.words:
        return operands[-1:]
    return []


def redirects_into_checkout(step: ShellStep) -> bool:
    files = step.output_files
    if step.program in _FILE_WRITERS:
        files += [word for word in step.words[1:] if not word.startswith("-")]
    return any(not is_scratch(name) for name in files)


def is_writing_lookup(step: ShellStep) -> bool:
    return _WRITING_LOOKUP.search(_line(step)) is not None and "activate" not in step.words[-1]


def has_rewriting_option(step: ShellStep) -> bool:
    return any(_REWRITING_OPTION.fullmatch(word) for word in step.words)


def places_written(step: ShellStep) -> list[str]:
    """Paths that a writing step was pointed at. One that it may only read is none of them."""
    if step.words[:2] == ("git", "-C"):
        return list(step.words[2:3])
    if step.program == "cp" or not any(map(_IN_PLACE.fullmatch, step.words)):
        return []
    return [word for word in step.words[1:] if "/" in word and not word.startswith("-")]


def is_scratch(path: str) -> bool:
    """A device, or a file straight in the system's temporary folder."""
    return re.fullmatch(r"/dev/.*|\$null|(?:(?:/private)?/tmp|\$TMPDIR)/[^/]+", path) is not None


def _subcommands(step: ShellStep) -> list[str]:
    """The words before the first option, which may well be operands too."""
    words = step.words[1 : 1 + _MOST_SUBCOMMANDS]
    return list(takewhile(lambda word: not word.startswith("-"), words))


def _line(step: ShellStep) -> str:
    return " ".join([program_name(step.words[0]), *step.words[1:]])


def _powershell_path(words: tuple[str, ...]) -> list[str]:
    for place, word in enumerate(words):
        if word.lower() in ("-path", "-literalpath"):
            return list(words[place + 1 : place + 2])
    return list(words[1:2])
