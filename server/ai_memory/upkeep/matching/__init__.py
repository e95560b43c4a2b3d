"""How an error, a file or a few words are known again, for learning and for recall alike."""
