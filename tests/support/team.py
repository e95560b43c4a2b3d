"""A team server in the test's sandbox, and people with sandboxes of their own."""

import socket

from tests.support.sandbox import Sandbox

REMOTE = "git@example.invalid:acme/shop.git"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Team:
    def __init__(self, sandbox):
        self.server, self.people = sandbox, []
        # A fixed port, so that it can come back at the same address.
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def serve(self, *args):
        self.server.serve("--bind", f"127.0.0.1:{self.port}", *args)

    def person(self, name):
        """A home with a clone of the shop, as `checkout`, and no server yet."""
        (self.server.root / name).mkdir()
        person = Sandbox(self.server.root / name)
        person.checkout = person.repo(remote=REMOTE)
        person.env["AI_MEMORY_HOOK_DRAIN_TIMEOUT_MINUTES"] = "1"
        self.people.append(person)
        return person

    def join(self, name, *args, url=None):
        person = self.person(name)
        person.key = self.server.json("user", "add", name)["key"]
        person.cli("server", "add", "team", url or self.url, "--default", *args, stdin=person.key)
        return person

    def close(self):
        for person in self.people:
            person.close()
