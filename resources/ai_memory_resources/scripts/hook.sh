#!/bin/sh
# Written by ai-memory setup, which overwrites it.
# Posts one event, read from stdin, and prints the reply that the server made for this agent.
# It needs only curl, so it applies no capture policy and keeps nothing while the server is down.

agent=__AGENT__
server=__SERVER__
empty_reply=__EMPTY__
event=$1
data=$(dirname "$0")/..

local_server() {
    sed -n "s/.*\"$1\": *\"\([^\"]*\)\".*/\1/p" "$data/run/server.json"
}

patience_seconds() {
    awk 'BEGIN {
        minutes = ENVIRON["AI_MEMORY_HOOK_HANDOFF_TIMEOUT_MINUTES"]
        if (minutes !~ /^ *[0-9]+ *$/ || minutes + 0 == 0) print 3
        else print (minutes + 0 > 60 ? 60 : minutes) * 60
    }'
}

post() {
    if [ -n "$server" ]; then
        token=${AI_MEMORY_AUTH_TOKEN:-$(cat "$data/hooks/auth-token")}
    else
        server=$(local_server url) && token=$(local_server key) || return
    fi
    # The server cannot see this checkout, so it is told the remote, less any credentials.
    remote=$({ git remote get-url upstream || git remote get-url origin; } | sed 's|//[^/]*@|//|')
    # Headers come on a descriptor of their own, since other users can read a command line.
    curl --silent --fail --noproxy 127.0.0.1,localhost --max-time "$(patience_seconds)" \
        --header @/dev/fd/3 --data-binary @- \
        "$server/hook/reply?agent=$agent&event=$event&self_test=${AI_MEMORY_SELF_TEST:-0}" 3<<HEADERS
Authorization: Bearer $token
Content-Type: application/json
X-AI-Memory-Remote: $remote
HEADERS
}

if [ "$AI_MEMORY_SESSION_ORIGIN" = automation ] || [ -n "$AI_MEMORY_CAPTURE_OWNER" ]; then
    reply=$empty_reply
elif ! reply=$(post 2>/dev/null); then
    echo "ai-memory: this event was not recorded. Check that the server is running." >&2
    reply=$empty_reply
fi
# An agent may take a pipe that closes early for a failure.
cat >/dev/null
[ -z "$reply" ] || printf '%s\n' "$reply"
exit 0
