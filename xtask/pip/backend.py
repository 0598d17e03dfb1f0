"""The hooks by which pip builds the wheel from source (PEP 517)."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


class UnsupportedOperation(Exception):
    """Tells a front end to build the wheel from the source tree."""


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    """The setting `debug=true` leaves the command unoptimised, which saves minutes."""
    if shutil.which("cargo") is None:
        sys.exit("Building Rangekeeper needs Rust 1.95 or later, and `cargo` is not on the PATH. A wheel needs none.")
    options = ["--debug-commands"] if (config_settings or {}).get("debug") == "true" else []
    with tempfile.TemporaryDirectory() as scratch:
        places = ["--archives", scratch, "--out", str(Path(scratch, "prefix"))]
        status = subprocess.call(["cargo", "xtask", "dist", "--native", *places, *options])
        if status != 0:
            sys.exit(status)
        (wheel,) = Path(scratch).glob("*.whl")
        shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    raise UnsupportedOperation("Rangekeeper's source is its repository")
