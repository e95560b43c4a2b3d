"""Remembers how an error was fixed, and says so when it comes back."""
