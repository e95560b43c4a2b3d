"""Records the server's opening MCP answers, which the bridge gives without waiting for a server.

Run `python -m tests.support.mcp_handshake` after changing a tool or the version.
"""

import json
from pathlib import Path

from fastapi.testclient import TestClient
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from ai_memory.api.mcp import protocol
from ai_memory_hooks import bridge
from tests.support.served import rpc


def current():
    client = TestClient(protocol.handle, headers={"Accept": "application/json, text/event-stream"})

    def ask(method, version):
        meta = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {"MCP-Protocol-Version": version, "Mcp-Method": method}
        return client.post("/", json=rpc(method, _meta=meta), headers=headers).json()["result"]

    opening = {"capabilities": {}, "clientInfo": {"name": "bridge", "version": ""}}
    request = rpc("initialize", protocolVersion=HANDSHAKE_PROTOCOL_VERSIONS[-1], **opening)
    return {
        "handshake_versions": list(HANDSHAKE_PROTOCOL_VERSIONS),
        "initialize": client.post("/", json=request).json()["result"],
        "server/discover": ask("server/discover", MODERN_PROTOCOL_VERSIONS[-1]),
        "tools/list": ask("tools/list", MODERN_PROTOCOL_VERSIONS[-1]),
    }


if __name__ == "__main__":
    Path(bridge.HANDSHAKE_FILE).write_text(json.dumps(current(), indent=1) + "\n", "utf-8")
