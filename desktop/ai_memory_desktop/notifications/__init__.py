"""Desktop notifications: what they say, when they are sent, and how they are shown."""
