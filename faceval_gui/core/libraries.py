"""Which of Linux's shared libraries are missing, and the command that installs them."""

import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

# The packages that are not named after their library and its version.
DEBIAN = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libz.so.1": "zlib1g",
}


def missing(binaries: Iterable[Path]) -> list[str] | None:
    """By file name. None if the system has no `ldd` to ask."""
    if not (ldd := shutil.which("ldd") or shutil.which("ldd", path=os.defpath)):
        return None
    command = [ldd, *map(str, binaries)]
    found = subprocess.run(command, capture_output=True, text=True, errors="replace", env=os.environ | {"LC_ALL": "C"})
    return sorted(set(re.findall(r"(\S+) => not found", found.stdout)))


def install_command(libraries: Sequence[str]) -> str | None:
    """None on a family of systems that is not known here."""
    family: set[str] = set()
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        family = {release["ID"], *release.get("ID_LIKE", "").split()}
    if family & {"debian", "ubuntu"}:
        return f"sudo apt install {' '.join(sorted(set(map(_debian_package, libraries))))}"
    if family & {"fedora", "rhel", "suse"}:  # RPM finds a package by a library that it provides
        wanted = " ".join(f"'{library}()(64bit)'" for library in libraries)
        return f"sudo {'zypper' if 'suse' in family else 'dnf'} install {wanted}"
    return None


def _debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return DEBIAN.get(library, f"{name}{'-' * name[-1].isdigit()}{version}")
