"""A project's first pages, made without a model from its repository and its old transcripts."""
