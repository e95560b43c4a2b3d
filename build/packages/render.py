"""Write the AUR, RPM and Nix recipes for the Linux archives of one release."""

import argparse
import hashlib
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

import jinja2

from ai_memory_hooks import __version__
from ai_memory_hooks.locations import APP_NAME

HERE = Path(__file__).resolve().parent
RECIPES = ("PKGBUILD", f"{APP_NAME}.spec", "package.nix")


def matching(pattern: str, example: str) -> Callable[[str], str]:
    """Values land in three languages, so each is held to what is plain text in all of them."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise argparse.ArgumentTypeError(f"{value!r} does not look like {example}")
        return value

    return check


def linux_archives(folder: Path, address: str) -> list[dict[str, str]]:
    prefix, suffix = f"{APP_NAME}-linux-", ".tar.gz"
    return [
        {
            "processor": path.name.removeprefix(prefix).removesuffix(suffix),
            "url": f"{address.rstrip('/')}/{path.name}",
            "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        }
        for path in sorted(folder.glob(f"{prefix}*{suffix}"))
    ]


def main() -> None:
    dist = HERE.parents[1] / "dist"
    address = matching(r"(https|file)://[\w.~%+@:/-]+", "an https:// or file:// address")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", required=True, type=address, help="where the archives will be")
    parser.add_argument("--homepage", type=address, help="default: that address")
    parser.add_argument("--license", required=True, type=matching(r"[\w.+-]+", "an SPDX id"))
    parser.add_argument(
        "--maintainer", required=True, type=matching(r"[\w .,'-]+ <[\w.+@-]+>", "NAME <EMAIL>")
    )
    parser.add_argument("--archives", type=Path, default=dist, help="where they are now")
    parser.add_argument("--out", type=Path, default=dist / "packages")
    options = parser.parse_args()
    if not (archives := linux_archives(options.archives, options.address)):
        parser.error(f"{options.archives} has no Linux archive; build/bundle/make.py makes one")

    project = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    values = vars(options) | {
        "archives": archives,
        "description": project["description"],
        "homepage": options.homepage or options.address,
        "summary": project["description"].partition(":")[0],
        "version": __version__,
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    options.out.mkdir(parents=True, exist_ok=True)
    for name in RECIPES:
        (options.out / name).write_bytes(
            templates.get_template(f"{name}.in").render(values).encode()
        )
        print(options.out / name)


if __name__ == "__main__":
    main()
