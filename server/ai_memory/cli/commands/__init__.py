"""One module per command or group, with `app` and `PANEL`. Only the one called is imported."""
