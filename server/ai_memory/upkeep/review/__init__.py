"""Finds what a person should look at, and carries out their answer."""
