"""Connecting agents: a profile and a platform give a plan of file edits. See `connect`."""
