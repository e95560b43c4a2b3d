"""Brings in the wiki of the Rust ai-memory, or any folder of Markdown. The source is only read."""
