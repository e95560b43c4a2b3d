"""Keeps sessions and handoffs: in the journal, and in SQLite so that history needs no memory."""
