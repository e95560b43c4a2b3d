"""Workstreams: named lines of work in a checkout, each with a native session per agent."""
