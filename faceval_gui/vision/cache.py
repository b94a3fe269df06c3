"""Remembers each photo's outcome by the photo's content and the pipeline. It holds no names or paths."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from faceval_gui.core.errors import explained
from faceval_gui.core.face import FACE, NO_FACE, Outcome, face_from
from faceval_gui.core.files import cache_folder
from faceval_gui.core.pipeline import Pipeline


class Cache:
    """Threads may share one. Each `put` is committed at once, so a stopped run resumes where it was."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._path = cache_folder() / "faces.sqlite"
        self._pipeline = f"{pipeline.fingerprint}{FACE.descr}".encode()  # a new kind of record retires the old
        self._is_facenet, self._lock = pipeline.is_facenet, threading.Lock()
        with self._using():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)  # SQLite gives its journal files the same permissions
            self._database = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS faces (key BLOB PRIMARY KEY, face BLOB)"
            )

    def key(self, content: bytes) -> bytes:
        digest = hashlib.sha256(self._pipeline)
        digest.update(content)
        return digest.digest()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Outcome]:
        with self._using():
            query = f"SELECT key, face FROM faces WHERE key IN ({','.join('?' * len(keys))})"
            rows = self._database.execute(query, keys).fetchall()
        return {key: NO_FACE if face is None else face_from(face, self._is_facenet) for key, face in rows}

    def put(self, outcomes: Mapping[bytes, Outcome]) -> None:
        """Photos that could not be decoded are not kept: a later decoder may read them."""
        rows: list[tuple[bytes, bytes | None]] = []
        for key, outcome in outcomes.items():
            if isinstance(outcome, np.void):
                rows.append((key, outcome.tobytes()))
            elif outcome == NO_FACE:
                rows.append((key, None))
        with self._using(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", rows)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock, explained(f"use the cache {self._path} (it is safe to delete)", sqlite3.Error):
            yield
