"""Turns what happened in sessions into rules, decisions, gotchas, lessons and commands."""
