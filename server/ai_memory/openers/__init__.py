"""Opens pages, source files and terminals in the user's own programs. No Qt here."""
