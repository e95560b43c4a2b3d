"""Answers `why` and `log`: which session made a change, and for what reason."""
