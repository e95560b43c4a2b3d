"""Markdown pages in one git repository, which agents and people edit at the same time."""
