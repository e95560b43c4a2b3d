"""Each module finds one kind of evidence in a session's turns. None keeps any state."""
