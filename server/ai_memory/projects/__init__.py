"""Which project a folder belongs to, whether it is captured, and which server keeps it."""
