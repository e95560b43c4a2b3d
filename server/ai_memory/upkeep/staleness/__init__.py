"""Whether the files that a page cites are still what they were."""
