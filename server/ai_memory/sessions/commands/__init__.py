"""Reads shell commands and their output: what ran, how it went, and what still fails."""
