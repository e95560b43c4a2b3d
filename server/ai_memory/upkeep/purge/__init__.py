"""The only hard delete."""
