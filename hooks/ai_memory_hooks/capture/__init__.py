"""The hook: capture policy, trimming, redaction and the spool. Standard library only."""
