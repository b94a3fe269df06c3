"""Searching files for a person's bytes, and keeping the process off the network."""

import sys
from contextlib import contextmanager
from functools import cache

NETWORK = ("socket.connect", "socket.send", "socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo")
_watching = []


def traces_of(name, *arrays):
    """The name as text and as NumPy stores it, and pieces of each row, since SQLite splits a record across pages."""
    names = [form.encode(encoding) for form in (name, name.lower()) for encoding in ("utf-8", "utf-32-le")]
    rows = [row.tobytes() for array in arrays for row in array]
    return names + [row[at : at + 32] for row in rows for at in (0, len(row) // 2, len(row) - 32)]


def found_in(folders, traces):
    contents = {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
    return [path.name for path, content in contents.items() if any(trace in content for trace in traces)]


@contextmanager
def offline():
    """Each look-up or connection is listed, and stopped before it is made."""
    _install()
    _watching.append(attempts := [])
    try:
        yield attempts
    finally:
        _watching.pop()


@cache
def _install():
    """Once, since an audit hook cannot be removed."""

    def hook(event, about):
        if _watching and event.startswith(NETWORK):
            _watching[-1].append((event, about))
            raise PermissionError("the test allows no connection")

    sys.addaudithook(hook)
