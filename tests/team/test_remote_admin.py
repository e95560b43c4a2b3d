"""The owner manages a team server from another machine."""


def test_users_grants_and_the_audit_log_are_reached_with_the_servers_token(team):
    team.server.cli("init")
    team.serve()
    owner = team.person("owner")
    owner.cli("server", "add", "team", team.url, stdin=team.server.json("token")["token"])

    def remotely(*args):
        return owner.json(*args, "--server", "team")

    remotely("user", "add", "ann")
    remotely("user", "key", "ann")
    assert [user["name"] for user in remotely("user", "list")["users"]] == ["ann"]

    remotely("access", "restrict", "--project", "shop")
    remotely("access", "grant", "ann", "read", "--project", "shop")
    access = team.server.json("access", "show", "--project", "shop")
    assert access["restricted"] and access["grants"] == {"ann": "read"}
    assert remotely("access", "grant", "ann", "none", "--project", "shop")["grants"] == {}

    assert len(remotely("user", "revoke", "ann")["revoked"]) == 2
    assert len(remotely("audit", "-n", "2")["entries"]) == 2

    refusal = owner.cli("access", "show", "--server", "team", check=False)
    assert refusal.returncode == 1 and "Pass --project" in refusal.stderr
