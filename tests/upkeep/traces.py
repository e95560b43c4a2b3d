"""Where a text can still be found in the data folder."""

import subprocess

# Its own stem, so that the index would hold it as it is.
SECRET = "zq7xk4wombat"


def places_holding(sandbox, text=SECRET):
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=sandbox.folder.wiki
    )
    root, needle = sandbox.folder.root, text.encode()
    found = {"git objects"} if needle in objects else set()
    for path in root.rglob("*"):
        if text in path.name or (path.is_file() and needle in path.read_bytes()):
            found.add(path.relative_to(root).parts[0])
    return found
