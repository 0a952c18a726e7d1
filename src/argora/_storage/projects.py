"""A project's file: facts, the history of every edit to them, its scores, and the vectors of its passages."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from argora._errors import ArgoraError
from argora._storage import replacing, stored_json

_FORMAT = 2
MIGRATION = 0
PASSAGES = "passages"
_UNDONE_WITHOUT_MODEL = 20
"""The scores from before so many edits are kept, beside the latest."""
_OTHERS = 0o077
_APPLICATION = int.from_bytes(b"Argo")
_SCORES_TABLE = "CREATE TABLE scores (answers TEXT, points TEXT, content BLOB NOT NULL, PRIMARY KEY (answers, points))"
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_FORMAT};
CREATE TABLE facts (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
CREATE TABLE history (revision INTEGER PRIMARY KEY, time TEXT, description TEXT, reverts INTEGER, before TEXT);
CREATE TABLE vectors (model TEXT, text TEXT, vector BLOB NOT NULL, PRIMARY KEY (model, text));
{_SCORES_TABLE};
"""

Facts = dict[str, dict[str, Any]]
"""By kind and then by key."""
Changes = Mapping[tuple[str, str], Any]
"""The new value of each fact, or None to remove it."""
PackedScores = Mapping[tuple[str, str], bytes]
"""By the digests of what they are for: a model with some rows, and some key points with their decisions."""


class ConflictError(ArgoraError):
    """An edit was made from a view of the project that is out of date."""


class HistoryEntry(NamedTuple):
    """An undo `reverts` an edit, and a redo reverts that undo. With 0 it is a migration, which is not undone."""

    revision: int
    time: str
    description: str
    reverts: int | None


class ProjectFile:
    """Each edit is one transaction, which is on the disk before it is confirmed. It also keeps the vectors."""

    fewest = 1

    def __init__(self, path: Path, *, with_rows: bool = True) -> None:
        self._skipped = "" if with_rows else "rows"
        self.path, self.facts, self.history = path, Facts(), list[HistoryEntry]()
        self.refresh()

    @property
    def revision(self) -> int:
        return self.history[-1].revision if self.history else 0

    def refresh(self) -> None:
        """Catch up with what another process has written."""
        with self._transaction() as db:
            if self._is_behind(db):
                facts = Facts()
                for kind, key, value in db.execute(
                    "SELECT kind, key, value FROM facts WHERE kind != ?", [self._skipped]
                ):
                    facts.setdefault(kind, {})[key] = stored_json(value)
                rows = db.execute("SELECT revision, time, description, reverts FROM history ORDER BY revision")
                self.facts, self.history = facts, [HistoryEntry(*row) for row in rows]

    def check(self, revision: int) -> None:
        if revision != self.revision:
            raise ConflictError("The project has been changed in another tab, so this was not done.")

    def commit(
        self, revision: int, description: str, changes: Changes, scores: PackedScores, reverts: int | None = None
    ) -> None:
        with self._transaction("IMMEDIATE") as db:
            self.check(-1 if self._is_behind(db) else revision)
            if reverts == MIGRATION:
                db.execute(_SCORES_TABLE)
                db.execute(f"PRAGMA user_version = {_FORMAT}")
            before = [[kind, key, self.facts.get(kind, {}).get(key)] for kind, key in changes]
            entry = _write(db, revision + 1, description, reverts, before, changes, scores)
        self.history.append(entry)
        self.facts = with_changes(self.facts, changes)

    def stacks(self) -> tuple[list[HistoryEntry], list[HistoryEntry]]:
        """What can be undone and what can be redone, the next one last."""
        done: list[HistoryEntry] = []
        undone: list[HistoryEntry] = []
        for entry in self.history[1:]:
            if entry.reverts == MIGRATION:
                continue
            if entry.reverts is None:
                done.append(entry)
                undone.clear()
            else:
                source, target = (done, undone) if done and done[-1].revision == entry.reverts else (undone, done)
                target.append(entry._replace(description=source.pop().description))
        return done, undone

    def reversal(self, *, redo: bool) -> tuple[str, Changes, int]:
        """The next undo or redo: its description, its changes, and the revision that it reverts."""
        if not (stack := self.stacks()[redo]):
            raise ArgoraError(f"There is nothing to {'redo' if redo else 'undo'}.")
        with self._transaction() as db:
            (before,) = db.execute("SELECT before FROM history WHERE revision = ?", [stack[-1].revision]).fetchone()
        changes = {(kind, key): value for kind, key, value in stored_json(before)}
        return f"{'Redid' if redo else 'Undid'}: {stack[-1].description}", changes, stack[-1].revision

    def kinds_changed(self, revision: int) -> set[str]:
        query = "SELECT json_extract(value, '$[0]') FROM history, json_each(before) WHERE revision = ?"
        with self._transaction() as db:
            return {kind for (kind,) in db.execute(query, [revision])}

    def scores(self, answers: str, points: str) -> tuple[bytes, bytes] | None:
        """The passages and their scores, if both are stored."""
        with self._transaction() as db:
            query = "SELECT points, content FROM scores WHERE answers = ? AND points IN (?, ?)"
            found = dict(db.execute(query, [answers, PASSAGES, points]))
        return (found[PASSAGES], found[points]) if found.keys() == {PASSAGES, points} else None

    def copy_to(self, path: Path) -> None:
        with self._transaction() as db, replacing(path) as scratch:
            scratch.touch(mode=0o600)
            with closing(sqlite3.connect(scratch)) as copy:
                db.backup(copy)

    def forget_vectors(self) -> None:
        with self._transaction("IMMEDIATE") as db:
            db.execute("DELETE FROM vectors")

    def find(self, encoder: str, texts: Iterable[str]) -> Iterator[dict[str, bytes]]:
        wanted = set(texts)
        with self._transaction() as db:
            rows = db.execute("SELECT text, vector FROM vectors WHERE model = ?", [encoder])
            found = {text: vector for text, vector in rows if text in wanted}
        yield found

    def keep(self, encoder: str, encodings: Mapping[str, bytes]) -> None:
        with self._transaction("IMMEDIATE") as db:
            _keep(db, encoder, encodings)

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


def with_changes(facts: Facts, changes: Changes) -> Facts:
    changed = {kind: dict(theirs) for kind, theirs in facts.items()}
    for (kind, key), value in changes.items():
        if value is None:
            changed.get(kind, {}).pop(key, None)
        else:
            changed.setdefault(kind, {})[key] = json.loads(json.dumps(value))
    return changed


def make_private(path: Path) -> None:
    """Unless it is someone else's, or on a disk that has no such rights."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & _OTHERS:
            path.chmod(mode & ~_OTHERS)


def create_project(
    path: Path, description: str, facts: Changes, scores: PackedScores, model: str, vectors: Mapping[str, bytes]
) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True)
    try:
        with replacing(path) as scratch:
            scratch.touch(mode=0o600)
            with closing(sqlite3.connect(scratch)) as db:
                db.executescript(_SCHEMA)
                with db:
                    _write(db, 1, description, None, [], facts, scores)
                    _keep(db, model, vectors)
    except sqlite3.Error as error:
        raise ArgoraError(f"Cannot write {path}: {error}.") from error


def _write(
    db: sqlite3.Connection,
    revision: int,
    description: str,
    reverts: int | None,
    before: object,
    changes: Changes,
    scores: PackedScores,
) -> HistoryEntry:
    entry = HistoryEntry(revision, datetime.now(UTC).isoformat(timespec="milliseconds"), description, reverts)
    db.execute("INSERT INTO history VALUES (?, ?, ?, ?, ?)", [*entry, json.dumps(before)])
    for (kind, key), value in changes.items():
        if value is None:
            db.execute("DELETE FROM facts WHERE kind = ? AND key = ?", [kind, key])
        else:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", [kind, key, json.dumps(value)])
    for (answers, points), content in scores.items():
        db.execute("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", [answers, points, content])
        db.execute(
            "DELETE FROM scores WHERE rowid IN "
            "(SELECT rowid FROM scores WHERE answers = ? AND points != ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            [answers, PASSAGES, _UNDONE_WITHOUT_MODEL + 1],
        )
    return entry


def _keep(db: sqlite3.Connection, model: str, vectors: Mapping[str, bytes]) -> None:
    rows = ((model, text, vector) for text, vector in vectors.items())
    db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
