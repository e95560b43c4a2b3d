"""Keeps sessions and handoffs: from the spool, through the journal, to pages."""
