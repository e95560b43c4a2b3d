# Written by ai-memory setup, which overwrites it.
# Posts one event, read from stdin, and prints the reply that the server made for this agent.
# It needs only PowerShell, so it applies no capture policy and keeps nothing while the server is down.
param([string]$Moment)

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$agent = __AGENT__
$server = __SERVER__
$emptyReply = __EMPTY__
$data = Split-Path -Parent $PSScriptRoot

function Get-PatienceSeconds {
    if ($env:AI_MEMORY_HOOK_HANDOFF_TIMEOUT_MINUTES -notmatch '^ *0*([1-9][0-9]*) *$') { return 3 }
    [Math]::Min([double]$Matches[1], 60) * 60
}

# The server cannot see this checkout, so it is told the remote, less any credentials.
function Get-Remote {
    foreach ($name in 'upstream', 'origin') {
        try { $url = git remote get-url $name 2>$null } catch { continue }
        if ($url) { return $url -replace '//[^/]*@', '//' }
    }
}

# Bytes in and bytes out: text would pass through the console's code page.
function Send-Event {
    if ($server) {
        $token = $env:AI_MEMORY_AUTH_TOKEN
        if (-not $token) { $token = [IO.File]::ReadAllText("$data/hooks/auth-token").Trim() }
    } else {
        $local = [IO.File]::ReadAllText("$data/run/server.json") | ConvertFrom-Json
        $server, $token = $local.url, $local.key
    }
    $selfTest = [int][bool]$env:AI_MEMORY_SELF_TEST
    $request = [Net.WebRequest]::Create("$server/hook/reply?agent=$agent&event=$Moment&self_test=$selfTest")
    if ($request.RequestUri.IsLoopback) { $request.Proxy = $null }
    $request.Method = 'POST'
    $request.ContentType = 'application/json'
    $request.Timeout = $request.ReadWriteTimeout = 1000 * (Get-PatienceSeconds)
    $request.Headers['Authorization'] = "Bearer $token"
    $request.Headers['X-AI-Memory-Remote'] = [Uri]::EscapeUriString("$(Get-Remote)")
    $body = $request.GetRequestStream()
    [Console]::OpenStandardInput().CopyTo($body)
    $body.Close()
    (New-Object IO.StreamReader $request.GetResponse().GetResponseStream()).ReadToEnd()
}

$reply = $emptyReply
if ($env:AI_MEMORY_SESSION_ORIGIN -ne 'automation' -and -not $env:AI_MEMORY_CAPTURE_OWNER) {
    try {
        $reply = Send-Event
    } catch {
        [Console]::Error.WriteLine('ai-memory: this event was not recorded. Check that the server is running.')
    }
}
if ($reply) {
    $bytes = [Text.Encoding]::UTF8.GetBytes("$reply`n")
    [Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)
}
exit 0
