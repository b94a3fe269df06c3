"""What a check finds, and the cures that several checks share."""

import re
import sys
from dataclasses import dataclass
from typing import Literal

from faceval_gui.core import libraries

BUNDLED = getattr(sys, "frozen", False)


@dataclass(frozen=True)
class Check:
    """A `problem` stops something from working. A `note` may not matter on this machine."""

    status: Literal["ok", "note", "problem"]
    found: str
    cure: str | None = None


def cure_for(error: Exception, packages: str) -> str:
    if library := re.search(r"(lib[\w.+-]+\.so\.\d+): cannot open shared object", str(error)):
        # The others are the package's own, or NVIDIA's, which come as packages too.
        if library[1].startswith(("libGL", "libEGL", "libglib", "libgthread", "libxcb", "libX", "libz.")):
            return install([library[1]])
    elif re.search("DLL load failed|WinError 126", str(error)):
        return f"Install Microsoft's Visual C++ Redistributable. If that is not enough: {reinstall(packages)}"
    return reinstall(packages)


def install(absent: list[str]) -> str:
    return libraries.install_command(absent) or f"Install your system's packages for {', '.join(absent)}."


def reinstall(packages: str) -> str:
    return "Unpack the bundle again, whole." if BUNDLED else f"pip install --force-reinstall {packages}"
