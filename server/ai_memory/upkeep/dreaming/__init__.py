"""The one part that calls a model, and only once the user has named one."""
