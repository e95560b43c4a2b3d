"""The long form of the crash tests. The full disk needs root."""

import argparse
import tempfile
from pathlib import Path

from tests.crashes.storm import Storm
from tests.crashes.troubles import TROUBLES
from tests.support.sandbox import Sandbox

parser = argparse.ArgumentParser(prog="python -m tests.crashes", description=__doc__)
parser.add_argument("trouble", choices=TROUBLES)
parser.add_argument("--strikes", type=int, default=200)
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    sandbox = Sandbox(Path(scratch))
    try:
        storm = Storm(sandbox, options.seed)
        with TROUBLES[options.trouble](storm) as trouble:
            storm.run(options.strikes, trouble)
            print(f"Struck: {dict(storm.strikes)}. Acknowledged, and found once: {storm.check()}")
    finally:
        sandbox.close()
