"""Which sessions' pages lag behind their journals."""

import os
from pathlib import Path


class StalePages:
    """A flag on disk for each. Were this derived from the wiki, a deleted page would come back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # By session, whose it is. That is not known of those that the last server left.
        self._keys: dict[str, str | None] = dict.fromkeys(os.listdir(folder))

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def __len__(self) -> int:
        return len(self._keys)

    def longest_waiting_first(self, user: str | None) -> list[str]:
        """Everyone's, or those that may be one user's. It needs no lock."""
        return [
            key for key, whose in self._keys.copy().items() if user is None or whose in (None, user)
        ]

    def add(self, key: str, user: str) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._folder / key).touch()
        self._keys[key] = user

    def send_to_the_back(self, key: str) -> None:
        self._keys[key] = self._keys.pop(key)

    def remove(self, key: str) -> None:
        self._keys.pop(key, None)
        (self._folder / key).unlink(missing_ok=True)
