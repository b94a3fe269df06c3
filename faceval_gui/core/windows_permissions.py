"""Windows' side of `permissions`. There a mode means nothing, and a new file inherits its folder's access list."""

import msvcrt
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pywintypes
import win32api
import win32file
import win32security

assert sys.platform == "win32"  # which tells mypy to skip the rest elsewhere

# A file server makes its own account the owner, which need not be this machine's user.
OWNER_RIGHTS, SYSTEM = "S-1-3-4", "S-1-5-18"


def create_private(path: Path) -> int:
    """Create a file and return its descriptor. While that is open, nothing else can open the file for writing."""
    with _as_os_error(path):
        attributes = win32security.SECURITY_ATTRIBUTES()
        attributes.SECURITY_DESCRIPTOR = _owner_only(is_folder=False)
        sharing = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_DELETE  # renaming counts as deleting
        handle = win32file.CreateFile(
            str(path), win32file.GENERIC_WRITE, sharing, attributes, win32file.CREATE_NEW, 0, None
        )
    return msvcrt.open_osfhandle(handle.Detach(), os.O_WRONLY | os.O_NOINHERIT)


def make_private(path: Path) -> None:
    """Replace the access list. A folder passes the new one on to all that is made in it from now on."""
    with _as_os_error(path):
        win32security.SetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION, _owner_only(path.is_dir()))


def current_user() -> str:
    """Return the security identifier of the account that this process runs as."""
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    return str(win32security.ConvertSidToStringSid(user))


def _owner_only(is_folder: bool) -> Any:
    """Return a security descriptor that allows (A) full access (FA), and is protected (P) from inheriting more."""
    passed_on = "OICI" if is_folder else ""
    entries = "".join(f"(A;{passed_on};FA;;;{account})" for account in (current_user(), OWNER_RIGHTS, SYSTEM))
    return win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        f"D:P{entries}", win32security.SDDL_REVISION_1
    )


@contextmanager
def _as_os_error(path: Path) -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, str(path), error.winerror) from error
