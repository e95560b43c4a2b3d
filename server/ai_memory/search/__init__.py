"""Finding pages by their words and, once the user turns it on, by their meaning."""
