"""Runs sessions and handoffs: from the spool to the journal, the index of them and their pages."""
