"""How warm a page is, by its age, its readers and what they said."""
