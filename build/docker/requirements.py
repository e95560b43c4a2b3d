"""Print what the server needs: the project's dependencies, less those of the app."""

import re
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2] / "pyproject.toml"
APP_ONLY = re.compile(r"(PySide6|qasync|desktop-notifier)\b", re.IGNORECASE)

if __name__ == "__main__":
    dependencies = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["dependencies"]
    print(*(each for each in dependencies if not APP_ONLY.match(each)), sep="\n")
