"""What a step does to files and data, going by its words."""

import re

from ai_memory.sessions.commands.steps import Step
from ai_memory_hooks.capture.shell import program_name

_DESTRUCTIVE = re.compile(
    r"""(?ix)
    ^(?:rm|rmdir|unlink|shred|truncate|dd|mkfs\S*|del|rd|remove-item|rimraf|trash|dropdb
       |kill|pkill|killall|taskkill|stop-process|shutdown|reboot)(?:\ |$)
    |^find\ .*\ (?:-delete|-exec\ rm)\b
    |^rsync\ .*--delete
    |^git\ (?:-C\ \S+\ )?(?:reset|clean|restore|rm|filter-branch|filter-repo|stash\ (?:drop|clear)
       |worktree\ (?:remove|prune)|(?:branch|tag)\ (?:.*\ )?(?:-d|--delete)
       |checkout\ (?:.*\ )?(?:--|\.|-f|--force|--ours|--theirs)
       |push\ (?:.*\ )?(?:-f|-d|--force\S*|--delete|--mirror|[+:]\S+))(?:\ |$)
    |^(?:docker|podman|kubectl|helm|terraform|tofu|pulumi|cdk|aws|gcloud|az|gh|fly|heroku)
       \S*\ (?:.*\ )?(?:rm|rmi|rb|prune|down|delete\S*|destroy|uninstall|terminate\S*)(?:\ |$)
    |\b(?:drop\ (?:table|database|schema)|truncate\ table|delete\ from|flushall|flushdb)\b
    |\b(?:db[:\ ](?:drop|reset|wipe)|migrate[:\ ](?:reset|fresh)|manage\.py\ flush|unpublish)\b
    """
)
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
)


def is_destructive(step: Step) -> bool:
    """Whether it deletes or stops something, so that nobody should be led to run it again."""
    if step.program == "git" and "commit" in step.words[:4]:
        return False  # Its message may say anything.
    return _DESTRUCTIVE.search(_line(step)) is not None


def plainly_written(step: Step) -> list[str]:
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


def redirects_into_checkout(step: Step) -> bool:
    files = step.output_files
    if step.program in _FILE_WRITERS:
        files += [word for word in step.words[1:] if not word.startswith("-")]
    return any(not is_scratch(name) for name in files)


def is_writing_lookup(step: Step) -> bool:
    return _WRITING_LOOKUP.search(_line(step)) is not None and "activate" not in step.words[-1]


def has_rewriting_option(step: Step) -> bool:
    return any(_REWRITING_OPTION.fullmatch(word) for word in step.words)


def is_scratch(path: str) -> bool:
    """A device, or a file straight in the system's temporary folder."""
    return re.fullmatch(r"/dev/.*|\$null|(?:(?:/private)?/tmp|\$TMPDIR)/[^/]+", path) is not None


def _line(step: Step) -> str:
    return " ".join([program_name(step.words[0]), *step.words[1:]])


def _powershell_path(words: tuple[str, ...]) -> list[str]:
    for place, word in enumerate(words):
        if word.lower() in ("-path", "-literalpath"):
            return list(words[place + 1 : place + 2])
    return list(words[1:2])
