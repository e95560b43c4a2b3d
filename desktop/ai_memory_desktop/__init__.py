"""The tray and the window."""

APP_TITLE = "AI Memory"
