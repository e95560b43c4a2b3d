"""The words of a page that a hit shows."""
