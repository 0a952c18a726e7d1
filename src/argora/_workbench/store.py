"""A project's file, format 1: facts, the history of every edit to them, and the vectors of its passages."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from argora._errors import ArgoraError
from argora._storage import replacing, stored_json

_FORMAT = 1
_OTHERS = 0o077
_APPLICATION = int.from_bytes(b"Argo")
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_FORMAT};
CREATE TABLE facts (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
CREATE TABLE history (revision INTEGER PRIMARY KEY, time TEXT, description TEXT, reverts INTEGER, before TEXT);
CREATE TABLE vectors (model TEXT, text TEXT, vector BLOB NOT NULL, PRIMARY KEY (model, text));
"""

Facts = dict[str, dict[str, Any]]
"""By kind and then by key."""
Changes = Mapping[tuple[str, str], Any]
"""The new value of each fact, or None to remove it."""


class ConflictError(ArgoraError):
    """An edit was made from a view of the project that is out of date."""


class Entry(NamedTuple):
    """An undo `reverts` an edit, and a redo reverts that undo."""

    revision: int
    time: str
    description: str
    reverts: int | None


class Store:
    """Each edit is one transaction, which is on the disk before it is confirmed."""

    def __init__(self, path: Path) -> None:
        self.path, self.facts, self.history = path, Facts(), list[Entry]()
        self.refresh()

    @property
    def revision(self) -> int:
        return self.history[-1].revision if self.history else 0

    def refresh(self) -> None:
        """Catch up with what another process has written."""
        with self._transaction() as db:
            if self._is_behind(db):
                facts = Facts()
                for kind, key, value in db.execute("SELECT kind, key, value FROM facts"):
                    facts.setdefault(kind, {})[key] = stored_json(value)
                rows = db.execute("SELECT revision, time, description, reverts FROM history ORDER BY revision")
                self.facts, self.history = facts, [Entry(*row) for row in rows]

    def check(self, revision: int) -> None:
        if revision != self.revision:
            raise ConflictError("The project has been changed in another tab, so this was not done.")

    def commit(self, revision: int, description: str, changes: Changes, reverts: int | None = None) -> None:
        with self._transaction("IMMEDIATE") as db:
            self.check(-1 if self._is_behind(db) else revision)
            before = [[kind, key, self.facts.get(kind, {}).get(key)] for kind, key in changes]
            entry = _write(db, revision + 1, description, reverts, before, changes)
        self.history.append(entry)
        for (kind, key), value in changes.items():
            if value is None:
                self.facts.get(kind, {}).pop(key, None)
            else:
                self.facts.setdefault(kind, {})[key] = json.loads(json.dumps(value))

    def stacks(self) -> tuple[list[Entry], list[Entry]]:
        """What can be undone and what can be redone, the next one last."""
        done: list[Entry] = []
        undone: list[Entry] = []
        for entry in self.history[1:]:
            if entry.reverts is None:
                done.append(entry)
                undone.clear()
            else:
                source, target = (done, undone) if done and done[-1].revision == entry.reverts else (undone, done)
                target.append(entry._replace(description=source.pop().description))
        return done, undone

    def revert(self, revision: int, *, redo: bool) -> None:
        if not (stack := self.stacks()[redo]):
            raise ArgoraError(f"There is nothing to {'redo' if redo else 'undo'}.")
        with self._transaction() as db:
            (before,) = db.execute("SELECT before FROM history WHERE revision = ?", [stack[-1].revision]).fetchone()
        changes = {(kind, key): value for kind, key, value in stored_json(before)}
        self.commit(revision, f"{'Redid' if redo else 'Undid'}: {stack[-1].description}", changes, stack[-1].revision)

    def vectors(self, model: str) -> dict[str, np.ndarray]:
        with self._transaction() as db:
            rows = db.execute("SELECT text, vector FROM vectors WHERE model = ?", [model])
            return {text: np.frombuffer(vector, dtype="<f4") for text, vector in rows}

    def keep_vectors(self, model: str, vectors: Mapping[str, np.ndarray]) -> None:
        with self._transaction("IMMEDIATE") as db:
            _keep(db, model, vectors)

    def _is_behind(self, db: sqlite3.Connection) -> bool:
        """By the whole of the last entry, since the file may have been replaced by another."""
        last = "SELECT revision, time, description, reverts FROM history ORDER BY revision DESC LIMIT 1"
        return db.execute(last).fetchall() != self.history[-1:]

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=rw", uri=True, timeout=20)) as db, db:
                db.executescript(f"PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; BEGIN {kind}")
                application, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
                if application != _APPLICATION:
                    raise ArgoraError(f"{self.path} is not an Argora project.")
                if version > _FORMAT:
                    raise ArgoraError(
                        f"{self.path} has format {version}, and this release reads up to {_FORMAT}. Upgrade argora."
                    )
                yield db
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise ArgoraError(f"Cannot use the project {self.path}: {error}.") from error


def make_private(path: Path) -> None:
    """Unless it is someone else's, or on a disk that has no such rights."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & _OTHERS:
            path.chmod(mode & ~_OTHERS)


def create(path: Path, description: str, facts: Changes, model: str, vectors: Mapping[str, np.ndarray]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True)
    try:
        with replacing(path) as scratch:
            scratch.touch(mode=0o600)
            with closing(sqlite3.connect(scratch)) as db:
                db.executescript(_SCHEMA)
                with db:
                    _write(db, 1, description, None, [], facts)
                    _keep(db, model, vectors)
    except sqlite3.Error as error:
        raise ArgoraError(f"Cannot write {path}: {error}.") from error


def _write(
    db: sqlite3.Connection, revision: int, description: str, reverts: int | None, before: object, changes: Changes
) -> Entry:
    entry = Entry(revision, datetime.now(UTC).isoformat(timespec="milliseconds"), description, reverts)
    db.execute("INSERT INTO history VALUES (?, ?, ?, ?, ?)", [*entry, json.dumps(before)])
    for (kind, key), value in changes.items():
        if value is None:
            db.execute("DELETE FROM facts WHERE kind = ? AND key = ?", [kind, key])
        else:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", [kind, key, json.dumps(value)])
    return entry


def _keep(db: sqlite3.Connection, model: str, vectors: Mapping[str, np.ndarray]) -> None:
    rows = ((model, text, vector.astype("<f4").tobytes()) for text, vector in vectors.items())
    db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
