"""Replays published sessions through the installed hook, and scores what the next agent is told.

python -m tests.benchmarks.handoffs FOLDER

The sessions, their labels and the scripts that replay and score them are a data set of their own.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.sandbox import BIN


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="holds replay.py, the scorers and handoffs/")
    folder = parser.parse_args().folder
    labels = sorted(folder.glob("handoffs/*-[0-9].json"))
    if not labels:
        sys.exit(f"{folder} has no labelled sessions in handoffs/.")
    with tempfile.TemporaryDirectory() as out:
        for script, *arguments in (
            ("replay.py", "--bin", BIN, "--out", out),
            ("score_handoffs.py", out),
            ("score_commands.py", out),
        ):
            subprocess.run([sys.executable, "-B", folder / script, *arguments, *labels], check=True)


if __name__ == "__main__":
    main()
