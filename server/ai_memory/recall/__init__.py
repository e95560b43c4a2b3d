"""Tells an agent what is known, at the moment when it matters."""
