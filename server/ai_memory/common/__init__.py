"""Small tools that know nothing of sessions, pages or projects."""
