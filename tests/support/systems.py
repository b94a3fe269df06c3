"""What differs between operating systems, for tests that run on all of them."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.wheels import stored

if sys.platform == "win32":
    import win32security

    from faceval_gui.core.windows_permissions import current_user

EVERYONE = "S-1-1-0"
OWNERS = {"S-1-3-4", "S-1-5-18"}  # the file's owner, and the system itself


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            (link := Path(folder, "link")).symlink_to("nowhere")
        except OSError:
            return False
        return link.is_symlink()


needs_links = pytest.mark.skipif(not _can_link(), reason="Wine makes no symbolic links, and Windows only by privilege.")
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no pipes in its folders.")
needs_size_limits = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot limit a process's file sizes.")


def font_folder():
    """It holds only DejaVu Sans, the font that the window's sizes are tested with on Linux."""

    def copy(folder):
        import matplotlib

        folder.mkdir()
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), folder)

    return stored("fonts", copy)


def is_private(path):
    """Whether the machine's other users have no right to it."""
    if sys.platform != "win32":
        return not path.stat().st_mode & 0o077
    descriptor = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    rights = descriptor.GetSecurityDescriptorDacl()
    entries = (rights.GetAce(place) for place in range(rights.GetAceCount()))
    allowed = (account for (kind, _), _, account in entries if kind == win32security.ACCESS_ALLOWED_ACE_TYPE)
    return set(map(win32security.ConvertSidToStringSid, allowed)) <= {current_user(), *OWNERS}


def open_to_everyone(folder, writable=True):
    """On Windows, new files in the folder inherit that."""
    if sys.platform != "win32":
        folder.chmod(0o777 if writable else 0o555)
        return
    text = f"D:P(A;OICI;{'FA' if writable else 'FRFX'};;;{EVERYONE})"
    descriptor = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(text, win32security.SDDL_REVISION_1)
    win32security.SetFileSecurity(str(folder), win32security.DACL_SECURITY_INFORMATION, descriptor)


def unprivileged_python():
    """The command for a Python that must obey permissions, which root's need not."""
    if sys.platform == "win32" or os.geteuid():
        return [sys.executable]
    if not shutil.which("setpriv"):
        pytest.skip("Without setpriv, root can write anywhere.")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", sys.executable]
