"""The engine that turns captured work into memory, and its HTTP and command-line faces."""
