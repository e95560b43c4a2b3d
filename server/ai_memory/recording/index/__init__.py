"""Sessions and handoffs in SQLite, so that history needs no memory and no time at the start."""
