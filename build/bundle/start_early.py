"""Runs first in each program of the bundle, before PyInstaller's own start-up scripts."""

import os
import sys

# The loader has read this by now. Passed on, it would make git and agents load our libraries.
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
# With these, a server that we start would take itself for our worker, and skip its own set-up.
for name in [name for name in os.environ if name.startswith("_PYI_")]:
    del os.environ[name]

# Those scripts import more than a hook does in its whole run, and it needs none of them.
if sys.argv[1:2] in (["hook"], ["mcp-bridge"]) and "--help" not in sys.argv:
    from ai_memory.cli.main import main

    main()
