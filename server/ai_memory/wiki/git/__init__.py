"""The wiki's git repository, and the queue that turns changes into commits."""
