import os
import sys

from ai_memory_desktop.__main__ import main

# Our Qt finds its plugins without these, and an editor that we open must not load them.
for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
    os.environ.pop(name, None)

sys.exit(main())
