# Written by ai-memory setup, which overwrites it.
# Posts one event, read from stdin, and prints the reply that the server made for this agent.
# It keeps nothing while the server is down.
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

function Test-HasRules {
    $files = @("$data/capture.json", "$data/capture-mode")
    for ($folder = [IO.DirectoryInfo] $PWD.ProviderPath; $folder; $folder = $folder.Parent) {
        $files += [IO.Path]::Combine($folder.FullName, '.ai-memory.toml')
    }
    [bool] ($files | Where-Object { [IO.File]::Exists($_) })
}

function Get-PolicyAnswer($payload) {
    $start = New-Object Diagnostics.ProcessStartInfo
    $start.FileName = __PROGRAM__
    $start.Arguments = __ARGUMENTS__ + " --event $Moment"
    $start.UseShellExecute = $false
    $start.CreateNoWindow = $true
    $start.RedirectStandardInput = $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $check = [Diagnostics.Process]::Start($start)
    $check.StandardInput.BaseStream.Write($payload, 0, $payload.Length)
    $check.StandardInput.Close()
    $check.StandardOutput.ReadToEnd()
}

# Only ai-memory can apply the rules. Where it does not run, any rule keeps every event here.
function Get-Decision($payload) {
    try { $answer = Get-PolicyAnswer $payload } catch { $answer = '' }
    switch -Wildcard ($answer) {
        '{"decision":"keep"*' { 'send' }
        # A server elsewhere would not know to leave out the details.
        '{"decision":"metadata-only"*' { if ($server) { 'drop' } else { 'send' } }
        '{"decision":"drop"*' { 'drop' }
        default { if (Test-HasRules) { 'unknown' } else { 'send' } }
    }
}

function Send-Event($payload) {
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
    if (-not $selfTest) {
        $request.Headers['X-AI-Memory-Remote'] = [Uri]::EscapeUriString("$(Get-Remote)")
    }
    $body = $request.GetRequestStream()
    $body.Write($payload, 0, $payload.Length)
    $body.Close()
    (New-Object IO.StreamReader $request.GetResponse().GetResponseStream()).ReadToEnd()
}

# Bytes in and bytes out: text would pass through the console's code page.
$received = New-Object IO.MemoryStream
[Console]::OpenStandardInput().CopyTo($received)
$payload = $received.ToArray()

$decision = Get-Decision $payload
if ($env:AI_MEMORY_SELF_TEST -and $decision -ne 'unknown') {
    $decision, $payload = 'send', [Text.Encoding]::UTF8.GetBytes('{}')
} elseif ($env:AI_MEMORY_SESSION_ORIGIN -eq 'automation' -or $env:AI_MEMORY_CAPTURE_OWNER) {
    $decision = 'drop'
}

$reply = $emptyReply
if ($decision -eq 'unknown') {
    [Console]::Error.WriteLine('ai-memory: this event was not sent, since the capture rules could not be checked.')
} elseif ($decision -eq 'send') {
    try {
        $reply = Send-Event $payload
    } catch {
        [Console]::Error.WriteLine('ai-memory: this event was not recorded. Check that the server is running.')
    }
}
if ($reply) {
    $bytes = [Text.Encoding]::UTF8.GetBytes("$reply`n")
    [Console]::OpenStandardOutput().Write($bytes, 0, $bytes.Length)
}
exit 0
