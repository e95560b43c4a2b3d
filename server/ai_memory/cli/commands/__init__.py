"""A module per topic, each with a Typer `app`. `command_table` says which holds a command."""
