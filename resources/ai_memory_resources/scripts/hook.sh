#!/bin/sh
# Written by ai-memory setup, which overwrites it.
# Posts one event, read from stdin, and prints the reply that the server made for this agent.
# It keeps nothing while the server is down.

agent=__AGENT__
server=__SERVER__
empty_reply=__EMPTY__
event=$1
payload=$(cat)
remote=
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

has_rules() {
    [ -e "$data/capture.json" ] || [ -e "$data/capture-mode" ] && return
    folder=$PWD
    until [ -e "$folder/.ai-memory.toml" ]; do
        [ "$folder" != "${folder%/*}" ] || return 1
        folder=${folder%/*}
    done
}

# Only ai-memory can apply the rules. Where it does not run, any rule keeps every event here.
decide() {
    case $(printf %s "$payload" | __CHECK__ --event "$event" 2>/dev/null) in
    '{"decision":"keep"'*) echo send ;;
    # A server elsewhere would not know to leave out the details.
    '{"decision":"metadata-only"'*) [ -n "$server" ] || echo send ;;
    '{"decision":"drop"'*) ;;
    *) if has_rules; then echo unknown; else echo send; fi ;;
    esac
}

post() {
    if [ -n "$server" ]; then
        token=${AI_MEMORY_AUTH_TOKEN:-$(cat "$data/hooks/auth-token")}
    else
        server=$(local_server url) && token=$(local_server key) || return
    fi
    # The server cannot see this checkout, so it is told the remote, less any credentials.
    [ -n "$AI_MEMORY_SELF_TEST" ] ||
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

decision=$(decide)
if [ -n "$AI_MEMORY_SELF_TEST" ] && [ "$decision" != unknown ]; then
    decision=send payload='{}'
elif [ "$AI_MEMORY_SESSION_ORIGIN" = automation ] || [ -n "$AI_MEMORY_CAPTURE_OWNER" ]; then
    decision=
fi

reply=$empty_reply
if [ "$decision" = unknown ]; then
    echo "ai-memory: this event was not sent, since the capture rules could not be checked." >&2
elif [ "$decision" = send ] && ! reply=$(printf %s "$payload" | post 2>/dev/null); then
    echo "ai-memory: this event was not recorded. Check that the server is running." >&2
    reply=$empty_reply
fi
[ -z "$reply" ] || printf '%s\n' "$reply"
exit 0
