"""One archive of all that is truth. Nothing in it opens a door, and nothing in it is derived."""
