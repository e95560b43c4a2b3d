"""Keeps memory true: aging, staleness, review, lessons, the profile, purging and dreaming."""
