"""Handoffs: their states and rules, their text, and who gets which."""
