"""Keeps memory true: aging, staleness, review, knowledge, the profile, purging and dreaming."""
