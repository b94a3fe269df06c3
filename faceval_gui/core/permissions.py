"""Keeps files from the machine's other users: by their mode on Linux and macOS, and by an access list on Windows."""

import os
import sys
from pathlib import Path
from typing import BinaryIO


def create_private(path: Path) -> BinaryIO:
    """Open a new file for writing, which nobody but its owner can ever have read. It may be renamed while open."""
    if sys.platform == "win32":
        from faceval_gui.core import windows_permissions  # late, so that the doctor starts without pywin32

        descriptor = windows_permissions.create_private(path)
    else:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    return os.fdopen(descriptor, "wb")


def make_private(path: Path) -> None:
    """Take an existing file or folder away from everyone but its owner."""
    if sys.platform == "win32":
        from faceval_gui.core import windows_permissions

        windows_permissions.make_private(path)
    else:
        path.chmod(0o700 if path.is_dir() else 0o600)
