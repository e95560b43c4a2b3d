"""What happened in a session: its events, the work they add up to, and its page."""
