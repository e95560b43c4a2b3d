"""A read-only view of the wiki for a browser."""
