"""The preferences that follow a user from project to project."""
