"""What hooks left in the spool."""

import json


def spooled(sandbox):
    return [json.loads(path.read_bytes()) for path in sorted(sandbox.folder.spool.glob("*.json"))]
