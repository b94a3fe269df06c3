"""Remembers each photo's outcome by the photo's content and the pipeline. It holds no names or paths."""

import hashlib
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from faceval_gui.core.errors import explained
from faceval_gui.core.face import FACE, NO_FACE, Outcome, face_from
from faceval_gui.core.files import cache_folder, private_file, private_folder
from faceval_gui.core.permissions import make_private
from faceval_gui.core.pipeline import Pipeline

WAIT_SECONDS = 10  # for another instance
FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError)  # a damaged schema or length gives the last two
NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM,
)  # fmt: skip
ROWS = "SELECT CAST(key AS BLOB), CAST(record AS BLOB) FROM outcomes"


def cache_files() -> list[Path]:
    """The database, and then SQLite's files beside it."""
    return [cache_folder() / f"faces.sqlite{ending}" for ending in ("", "-wal", "-shm", "-journal")]


class Cache:
    """Threads may share one. Each `put` is committed at once, so a stopped run resumes where it was.

    It never fails a run. A damaged record is a miss, a damaged file is begun afresh, and one that cannot be used is
    done without.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = f"{pipeline.fingerprint}{FACE.descr}".encode()  # a new kind of record retires the old
        self._is_facenet, self._lock = pipeline.is_facenet, threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._reads = self._writes = True

    def key(self, content: bytes) -> bytes:
        digest = hashlib.sha256(self._pipeline)
        digest.update(content)
        return digest.digest()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Outcome]:
        query = f"{ROWS} WHERE key IN ({','.join('?' * len(keys))})"
        rows = self._attempt(lambda database: database.execute(query, keys).fetchall(), writing=False)
        found = ((key, _unsealed(key, record)) for key, record in rows)
        return {key: face_from(face, self._is_facenet) if face else NO_FACE for key, face in found if face is not None}

    def put(self, outcomes: Mapping[bytes, Outcome]) -> None:
        """Photos that could not be decoded are not kept: a later decoder may read them."""
        rows = [
            (key, _sealed(key, outcome.tobytes() if isinstance(outcome, np.void) else b""))
            for key, outcome in outcomes.items()
            if isinstance(outcome, np.void) or outcome == NO_FACE
        ]

        def write(database: sqlite3.Connection) -> list[Any]:
            with database:
                return database.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?)", rows).fetchall()

        self._attempt(write, writing=True)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _attempt(self, work: Callable[[sqlite3.Connection], list[Any]], writing: bool) -> list[Any]:
        with self._lock:
            for again in (False, True):
                if not (self._writes if writing else self._reads):
                    break
                try:
                    self._database = self._database or _connect()
                    return work(self._database)
                except FAULTS as error:
                    if _is_damage(error) and not again:
                        logging.getLogger("faceval").warning("The cache was damaged, and has been begun afresh.")
                        self.close()
                        with suppress(OSError):
                            _delete()
                        continue
                    if self._writes:
                        cause = error.strerror if isinstance(error, OSError) else str(error) * (not _is_damage(error))
                        words = "The cache cannot be used (%s). This run goes on, but would not resume if stopped."
                        logging.getLogger("faceval").warning(words, cause or "it is damaged")
                    self._reads, self._writes = writing, False  # a full disk can still be read
        return []


def count_cached() -> int | None:
    """None if the cache cannot be read."""
    if not cache_files()[0].is_file():
        return 0
    with suppress(*FAULTS), closing(_connect()) as database:
        return int(database.execute("SELECT count(*) FROM outcomes").fetchone()[0])
    return None


def forget(choose: Callable[[Callable[[], Iterator[np.void]]], Callable[[np.void], bool]]) -> int:
    """Erase faces, leaving no byte of them, and count them. `choose` may look through all, and gives the test.

    Damaged records and photos with no face could be anyone's, so they go too. So does a cache that is damaged, or
    has no room to be rewritten.
    """
    if not (path := cache_files()[0]).is_file():
        return 0
    chosen: list[int] = []
    with explained(f"erase from the cache {path}", sqlite3.Error):
        try:
            with closing(_connect()) as database:
                goes, others = choose(lambda: (face for _, face in _faces(database) if face is not None)), []
                for row, face in _faces(database):
                    if face is None:
                        others.append(row)
                    elif goes(face):
                        chosen.append(row)
                with database:
                    database.executemany("DELETE FROM outcomes WHERE rowid = ?", zip(chosen + others))
                database.execute("VACUUM")
                if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise OSError("another FaceVal is using it. Try again when that has finished")
        except FAULTS as error:
            if not (_is_damage(error) or _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)):
                raise
            _delete()
    return len(chosen)


def _faces(database: sqlite3.Connection) -> Iterator[tuple[int, np.void | None]]:
    """Of every model. A record's length says whether it has FaceNet's features."""
    for row, key, record in database.execute(ROWS.replace("SELECT", "SELECT rowid,")):
        face = _unsealed(key, record)
        yield row, face_from(face, len(face) == FACE.itemsize) if face else None


def _connect() -> sqlite3.Connection:
    private_folder(cache_folder())
    path, *beside = cache_files()
    private_file(path)
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        database = sqlite3.connect(path, timeout=WAIT_SECONDS, check_same_thread=False)
        try:
            _prepare(database)
            for each in beside:  # on Windows, they have the folder's permissions and not the database's
                with suppress(OSError):
                    make_private(each)
            return database
        except FAULTS as error:
            database.close()
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)  # SQLite does not wait when two instances switch a new file to WAL at once


def _prepare(database: sqlite3.Connection) -> None:
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
        "CREATE TABLE IF NOT EXISTS outcomes (key BLOB PRIMARY KEY, record BLOB)"
    )


def _sealed(key: bytes, face: bytes) -> bytes:
    """The checksum covers the key too, since a damaged index could lead to another photo's record."""
    return face + zlib.crc32(face, zlib.crc32(key)).to_bytes(4)


def _unsealed(key: bytes | None, record: bytes | None) -> bytes | None:
    """Empty for a photo with no face, and None for a damaged record."""
    return record[:-4] if key and record and _sealed(key, record[:-4]) == record else None


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_damage(error: BaseException) -> bool:
    if _code(error) == sqlite3.SQLITE_READONLY:  # which one wrong byte in the header also gives
        return os.access(cache_files()[0], os.W_OK) and os.access(cache_folder(), os.W_OK)
    return not isinstance(error, OSError) and _code(error) not in NOT_DAMAGE


def _delete() -> None:
    for path in reversed(cache_files()):
        path.unlink(missing_ok=True)
