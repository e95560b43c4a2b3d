"""The agents' own records of their sessions: found, read as a stream, and replayed as events."""
