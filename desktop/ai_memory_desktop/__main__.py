"""Start the app. Qt is imported only once we know that it can load."""

import argparse
import sys

from ai_memory.storage.data_folder import DataFolder
from ai_memory_desktop.preflight import check_desktop
from ai_memory_hooks.errors import UserError


def main() -> int:
    parser = argparse.ArgumentParser(prog="ai-memory app", description="The tray and the window.")
    parser.add_argument("--data-dir", help="the data folder")
    parser.add_argument("--background", action="store_true", help="start in the tray, no window")
    parser.add_argument("--check", action="store_true", help="only check that the app can start")
    options = parser.parse_args()
    try:
        check_desktop()
        if not options.check:
            from ai_memory_desktop.app import run

            run(DataFolder.locate(options.data_dir), background=options.background)
    except UserError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
