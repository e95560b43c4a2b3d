"""All that a starting session is told. `compose.py` is the one way to it."""
