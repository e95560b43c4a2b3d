import pytest


def thorough(*values):
    """A slow variant of a case that always runs. `build/check.py --thorough` runs it too."""
    return pytest.param(*values, marks=pytest.mark.thorough)
