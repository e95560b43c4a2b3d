"""Asks git about a session's checkouts, on other threads than the one that holds the lock."""
