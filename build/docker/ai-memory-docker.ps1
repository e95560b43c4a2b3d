# Runs the server's container, and `ai-memory` commands inside it.

function Get-Setting($variable, $default) {
    $value = [Environment]::GetEnvironmentVariable($variable)
    if ($value) { $value } else { $default }
}

$engine = Get-Setting AI_MEMORY_DOCKER docker
$image = Get-Setting AI_MEMORY_IMAGE ai-memory-desktop
$container = Get-Setting AI_MEMORY_CONTAINER ai-memory-desktop
$publish = Get-Setting AI_MEMORY_PUBLISH 127.0.0.1:49374
$null = Get-Command $engine -ErrorAction Stop

function Invoke-Engine {
    & $engine @args | Out-Null
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
}

function Remove-Container {
    & $engine container inspect $container *> $null
    if (-not $LASTEXITCODE) {
        Invoke-Engine stop --time 30 $container
        Invoke-Engine rm $container
    }
}

if ($args[0] -eq 'up') {
    # Checked first: the engine would ask a registry for this name, and run a stranger's image.
    & $engine image inspect $image | Out-Null
    if ($LASTEXITCODE) {
        [Console]::Error.WriteLine("There is no image $image. Build it from build/docker/Dockerfile.")
        exit 1
    }
    Remove-Container
    # By name alone, so that the token stays off the command line.
    $variables = @('AI_MEMORY_AUTH_TOKEN', 'AI_MEMORY_ALLOWED_HOSTS' |
        Where-Object { Get-Setting $_ } | ForEach-Object { '--env', $_ })
    Invoke-Engine run --detach --init --name $container --restart unless-stopped `
        --cap-drop ALL --security-opt no-new-privileges `
        --publish "${publish}:49374" --volume "$container-data:/data" @variables $image
    "The server is starting at http://$publish. ``ai-memory-docker token`` prints its token."
} elseif ($args[0] -eq 'down') {
    Remove-Container
} elseif (-not $args -or $args[0] -in '-h', '--help') {
    'Usage: ai-memory-docker up | down | COMMAND [ARGUMENT...]'
    'up starts or replaces the container, and down removes it. Both keep the data.'
    'Any other command goes to the ai-memory inside, such as: status, token, user add NAME'
} else {
    if ($MyInvocation.ExpectingInput) {
        $OutputEncoding = New-Object Text.UTF8Encoding $false
        $input | & $engine exec --interactive $container ai-memory @args
    } else {
        & $engine exec --interactive $container ai-memory @args
    }
    exit $LASTEXITCODE
}
