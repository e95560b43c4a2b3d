"""Which project a folder belongs to. The rule is in `rule.py`, and in docs/projects.md."""

from ai_memory.projects.service import Projects

__all__ = ["Projects"]
