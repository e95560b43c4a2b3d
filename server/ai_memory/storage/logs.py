import logging
import logging.handlers
from pathlib import Path


def log_to(file: Path) -> None:
    """Keeps the newest 4 MB, in four files."""
    handler = logging.handlers.RotatingFileHandler(
        file, maxBytes=1_000_000, backupCount=3, encoding="utf-8"
    )
    logging.basicConfig(
        handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s"
    )
    logging.getLogger("ai_memory").setLevel(logging.INFO)
