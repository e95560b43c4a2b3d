"""All that runs inside a coding agent, or configures one."""

__version__ = "0.2.0"
