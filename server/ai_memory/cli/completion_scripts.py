"""Typer's own completion imports every command at each Tab. These scripts hold the words."""

import re
from collections.abc import Iterator
from enum import StrEnum
from string import Template
from typing import Any

import typer
from typer.core import TyperGroup

from ai_memory_hooks.agents import ALIASES


class Shell(StrEnum):
    BASH = "bash"
    ZSH = "zsh"
    FISH = "fish"
    POWERSHELL = "powershell"


class _Script(Template):
    delimiter = "%"


# Each script follows the typed words down the table, then offers what may come next: an option's
# values, or options after a dash, or else subcommands. With nothing to offer, it offers files.
_BASH = """\
_ai_memory_words() {
    case $1 in
%rows
    *) return 1 ;;
    esac
}

_ai_memory() {
    local place=ai-memory word words typed=${COMP_WORDS[COMP_CWORD]}
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word != -* ]] && _ai_memory_words "$place $word" && place="$place $word"
    done
    _ai_memory_words "$place ${COMP_WORDS[COMP_CWORD-1]}" || _ai_memory_words "$place"
    COMPREPLY=()
    for word in "${words[@]}"; do
        [[ $word == "$typed"* && ($typed || $word != -*) ]] && COMPREPLY+=("$word")
    done
    return 0
}

complete -o default -F _ai_memory ai-memory"""

_ZSH = """\
#compdef ai-memory

_ai-memory() {
    local place=ai-memory word
    local -A table=(
%rows
    )
    for word in "${(@)words[2,CURRENT-1]}"; do
        [[ $word != -* && -n ${table[$place $word]} ]] && place="$place $word"
    done
    word=${words[CURRENT-1]}
    local -a offered=(${=${table[$place $word]:-${table[$place]}}})
    [[ $PREFIX == -* ]] || offered=(${offered:#-*})
    compadd -a offered || _files
}

if [[ $funcstack[1] == _ai-memory ]]; then _ai-memory; else compdef _ai-memory ai-memory; fi"""

_FISH = """\
function __ai_memory_words
    switch $argv[1]
%rows
    case '*'
        return 1
    end
end

function __ai_memory
    set -l place ai-memory
    set -l before (commandline -opc)
    for word in (string match -v -- '-*' $before[2..])
        __ai_memory_words "$place $word" >/dev/null; and set place "$place $word"
    end
    set -l words (__ai_memory_words "$place $before[-1]"; or __ai_memory_words $place)
    string match -q -- '-*' (commandline -ct); or set words (string match -v -- '-*' $words)
    string match -- '*' $words
end

complete -c ai-memory -f -n '__ai_memory >/dev/null' -a '(__ai_memory)'"""

_POWERSHELL = """\
Register-ArgumentCompleter -Native -CommandName ai-memory -ScriptBlock {
    param($typed, $command, $cursor)
    $table = @{
%rows
    }
    $place = 'ai-memory'
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor })
    foreach ($word in $before) {
        if ("$word" -notlike '-*' -and $table["$place $word"]) { $place = "$place $word" }
    }
    if ($table["$place $($before[-1])"]) { $place = "$place $($before[-1])" }
    -split $table[$place] | Where-Object { $_.StartsWith($typed) -and ($typed -or $_[0] -ne '-') }
}"""

_SCRIPTS_AND_ROWS = {
    Shell.BASH: (_BASH, "    '{}') words=({}) ;;"),
    Shell.ZSH: (_ZSH, "        '{}' '{}'"),
    Shell.FISH: (_FISH, "    case '{}'\n        printf '%s\\n' {}"),
    Shell.POWERSHELL: (_POWERSHELL, "        '{}' = '{}'"),
}


def completion_script(shell: Shell, context: typer.Context) -> str:
    script, row = _SCRIPTS_AND_ROWS[shell]
    rows = []
    for place, words in _table("ai-memory", context.find_root().command, context):
        plain_words = [word for word in words if re.fullmatch(r"[\w.-]+", word)]
        rows.append(row.format(place, " ".join(plain_words)))
    return _Script(script).substitute(rows="\n".join(rows))


def _table(place: str, command: Any, context: Any) -> Iterator[tuple[str, list[str]]]:
    """Each command, and each option with known values, with the words that may follow it."""
    words = ["--data-dir", "--help"]
    for parameter in command.params:
        values = list(map(str, getattr(parameter.type, "choices", ())))
        if parameter.param_type_name == "argument":
            words += values
        elif not parameter.hidden:
            words += parameter.opts + parameter.secondary_opts
            if "--agent" in parameter.opts:
                values = list(ALIASES)
            if values:
                yield from ((f"{place} {option}", values) for option in parameter.opts)
    if isinstance(command, TyperGroup):
        for name in command.list_commands(context):
            subcommand = command.get_command(context, name)
            if subcommand and not subcommand.hidden:
                words.append(name)
                yield from _table(f"{place} {name}", subcommand, context)
    yield place, words
