"""Icons, templates, skills, fallback scripts and agent plugins."""
