"""Each module here has a `router`, and is served without being listed anywhere."""
