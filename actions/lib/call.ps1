# Gets the binary, and runs one step of an action with it.
# The binary is OCL_SETUP_BINARY, or else an earlier step's, or else the release's.
param([Parameter(Mandatory)][string]$Step)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$suffix = if ($IsWindows) { '.exe' } else { '' }
$folder = Join-Path $env:RUNNER_TEMP 'ocl-setup'
$binary = Join-Path $folder "bin/ocl-setup$suffix"
$fresh = Join-Path $folder 'download'
$target = "$env:RUNNER_OS-$env:RUNNER_ARCH".ToLowerInvariant()
$token = $env:OCL_SETUP_RELEASE_TOKEN
$env:OCL_SETUP_RELEASE_TOKEN = $null

# Only plain characters reach the log, since a path or an address may hold anything.
function Stop-Step([string]$Message, [int]$Status) {
    Write-Host "::error title=ocl-setup::$($Message -replace '[^A-Za-z0-9 ./\\_,;-]', '?')"
    exit $Status
}

# A private repository's files come only through GitHub's API.
function Save-WithToken([string]$Url, [string]$Name) {
    $repository, $tag = $Url -replace '^\w+://' -split '/releases/download/'
    $theirs = $env:GH_TOKEN, $env:GH_ENTERPRISE_TOKEN
    $env:GH_TOKEN = $env:GH_ENTERPRISE_TOKEN = $token
    gh release download $tag --repo $repository --pattern $Name --output $fresh --clobber
    $env:GH_TOKEN, $env:GH_ENTERPRISE_TOKEN = $theirs
    if ($LASTEXITCODE) { throw 'gh failed' }
}

# release.txt has a line "DIGEST  NAME" for each file, and one line "ADDRESS  url".
function Save-Release {
    $name = "ocl-setup-$target$suffix"
    $listed = @{}
    foreach ($line in Get-Content -LiteralPath "$PSScriptRoot/../release.txt" -ErrorAction Ignore) {
        $value, $key = -split $line
        $listed[$key] = $value
    }
    if (-not $listed[$name]) {
        Stop-Step 'no binary could be had for this runner; use a release such as v1, or set binary-path' 3
    }
    $url = if ($env:OCL_SETUP_RELEASE_URL) { $env:OCL_SETUP_RELEASE_URL } else { $listed['url'] }
    try {
        if ($token) {
            Save-WithToken $url $name
        } else {
            Invoke-WebRequest "$url/$name" -OutFile $fresh -MaximumRetryCount 3 -RetryIntervalSec 1
        }
    } catch {
        Stop-Step "cannot download $name from the release; a private one needs OCL_SETUP_RELEASE_TOKEN" 3
    }
    $found = (Get-FileHash -LiteralPath $fresh -Algorithm SHA256).Hash.ToLowerInvariant()
    if ($found -ne $listed[$name]) {
        Stop-Step "refusing $name; its SHA-256 should be $($listed[$name]), but it is $found" 4
    }
}

foreach ($line in Get-Content -LiteralPath "$PSScriptRoot/unserved.txt") {
    $unserved, $instead = $line -split ' ', 2
    if ($unserved -eq $target) { Stop-Step "ocl-setup has no runtime for $target; $instead" 2 }
}
if ($env:OCL_SETUP_BINARY -or -not (Test-Path -LiteralPath $binary)) {
    $null = [IO.Directory]::CreateDirectory((Split-Path $binary))
    if (-not $env:OCL_SETUP_BINARY) {
        Save-Release
    } elseif (Test-Path -LiteralPath $env:OCL_SETUP_BINARY -PathType Leaf) {
        Copy-Item -LiteralPath $env:OCL_SETUP_BINARY $fresh
    } else {
        Stop-Step "cannot read the binary-path $env:OCL_SETUP_BINARY" 2
    }
    if (-not $IsWindows) { chmod 755 $fresh }
    Move-Item -LiteralPath $fresh $binary -Force
}
& $binary action $Step
exit $LASTEXITCODE
