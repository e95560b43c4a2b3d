"""What each runner prints when it fails or passes, and which of its lines are worth keeping."""

from ai_memory.sessions.commands.formats import (
    c_and_swift,
    general,
    go_and_rust,
    javascript,
    jvm_and_dotnet,
    others,
    python,
    ruby_and_php,
)

# Where several fit an output, the earlier one has the first pick of its lines.
FORMATS = (
    *python.FORMATS,
    *javascript.FORMATS,
    *go_and_rust.FORMATS,
    *jvm_and_dotnet.FORMATS,
    *ruby_and_php.FORMATS,
    *c_and_swift.FORMATS,
    *others.FORMATS,
    python.TRACEBACK,
    *general.FORMATS,
)
