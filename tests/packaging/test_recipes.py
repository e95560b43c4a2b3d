import os
import subprocess
import sys

import pytest

from ai_memory_hooks import __version__
from tests.support.tools import CHECKOUT, need

FILES = {
    "usr/bin/ai-memory",
    "usr/bin/ai-memory-app",
    "usr/lib/ai-memory-desktop/ai-memory",
    "usr/share/applications/ai-memory-desktop.desktop",
    "usr/share/zsh/site-functions/_ai-memory",
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def render(release, address):
    return run(
        *(sys.executable, CHECKOUT / "build/packages/render.py", "--address", address),
        *("--license", "LicenseRef-test", "--maintainer", "Test <test@example.invalid>"),
        *("--archives", release.folder, "--out", release.folder),
    )


@pytest.fixture
def recipes(release):
    done = render(release, release.address)
    assert done.returncode == 0, done.stderr
    return release.folder


def test_rpmbuild_makes_a_package_but_not_from_a_changed_archive(sandbox, release, recipes):
    folders = [f"-D_topdir {sandbox.root}/rpm", f"-D_sourcedir {recipes}", f"-D_tmppath {recipes}"]
    command = [need("rpm"), "-bb", *folders, recipes / "ai-memory-desktop.spec"]
    done = run(*command)
    assert done.returncode == 0, done.stderr
    (package,) = sandbox.root.glob(f"rpm/RPMS/*/ai-memory-desktop-{__version__}-1.*.rpm")
    listed = run(need("rpm").with_name("rpm"), "-qlp", package).stdout.split()
    assert {path[1:] for path in listed} >= FILES

    release.tamper()
    assert "did NOT match" in run(*command).stderr


def test_the_pkgbuild_lays_out_a_package_whose_command_runs(sandbox, release, recipes):
    package = sandbox.root / "package"
    script = f'. {recipes}/PKGBUILD; package; echo "${{sha256sums_{os.uname().machine}[0]}}"'
    done = run(
        "bash", "-euc", script, env=sandbox.env | {"srcdir": sandbox.root, "pkgdir": package}
    )
    assert done.stdout.strip() == release.sha256(release.linux), done.stderr
    assert all((package / path).exists() for path in FILES)
    assert run(package / "usr/bin/ai-memory").stdout == "1.0\n"


def test_nix_parses_its_recipe(release, recipes):
    done = run(need("nix"), "--store", "dummy://", "--parse", recipes / "package.nix")
    assert release.sha256(release.linux) in done.stdout, done.stderr


def test_an_address_that_a_recipe_would_run_is_refused(release):
    done = render(release, "https://example.invalid/$(id)")
    assert done.returncode and "does not look like" in done.stderr
    assert not (release.folder / "PKGBUILD").exists()
