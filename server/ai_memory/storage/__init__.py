"""The data folder: its layout, its settings, its secrets, and writes that survive a crash."""
