"""Interruptions, full disks, damaged files and shared caches."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import argora
from argora._models.encoders import vectors
from argora._models.hub import ENGLISH

ARGORA = Path(sys.executable).with_name("argora")
TEXTS = [f"The number {n} bus is late." for n in range(150)]
POINTS = ["Buses are late"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARGORA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def encoded(monkeypatch):
    """The answers whose vectors have been made. Shading may read one again."""
    seen, encode = [], vectors.Vectors._encode

    def counting(self, texts):
        seen.extend(text for text in texts if "number" in text)
        return encode(self, texts)

    monkeypatch.setattr(vectors.Vectors, "_encode", counting)
    monkeypatch.setattr(vectors, "_CHUNK", 15)
    return seen


def test_a_run_that_dies_at_nine_tenths_resumes_and_so_does_one_that_grows(cache, encoded):
    def die(stage, done, total):
        if len(encoded) == 135:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        argora.summarize(TEXTS * 2, key_points=POINTS, progress=die)
    resumed = argora.summarize(TEXTS * 2, key_points=POINTS, cache=True)
    assert sorted(encoded) == sorted(TEXTS)
    argora.summarize([*TEXTS, "A number of buses are dirty."], key_points=POINTS)
    assert len(encoded) == 151
    assert resumed == argora.summarize(TEXTS * 2, key_points=POINTS, cache=False)


def test_the_cache_holds_no_text_and_can_be_declined_and_cleared(cache, command):
    argora.match(TEXTS, POINTS, cache=False)
    assert not (cache / "vectors").exists()
    argora.match(TEXTS, POINTS)
    assert not any((cache / "vectors").iterdir())
    argora.match(TEXTS, POINTS, cache=True)
    (entry,) = (cache / "vectors").iterdir()
    assert b"bus is late" not in entry.read_bytes()
    (cache / "vectors" / "notes.txt").write_text("Mine")
    assert "0.3 MB" in command("cache").stdout
    command("cache", "--clear")
    assert [path.name for path in (cache / "vectors").iterdir()] == ["notes.txt"]


def test_two_runs_share_a_cache_and_damage_to_it_changes_nothing(cache, command, survey_file, tmp_path):
    runs = [
        subprocess.Popen([ARGORA, "summarize", survey_file, "-q", "--cache", "--out", tmp_path / name]) for name in "ab"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    for entry in cache.glob("*/*"):
        with entry.open("r+b") as file:
            file.seek(entry.stat().st_size // 2)
            file.write(b"\x3f" * 20_000)
    command("summarize", survey_file, "--out", tmp_path / "c")
    assert len({(tmp_path / name / "responses.jsonl").read_bytes() for name in "abc"}) == 1


def test_a_damaged_encoder_is_named(cache, command, tmp_path):
    (tmp_path / "onnx").mkdir()
    (tmp_path / "tokenizer.json").write_bytes(ENGLISH.file("tokenizer.json").read_bytes())
    (tmp_path / "onnx/model.onnx").write_bytes(
        ENGLISH.file("onnx/model.onnx").read_bytes().replace(b"\x3d\x3d", b"\0\0")
    )
    assert (
        "model.onnx is damaged" in command("explain", "Buses", "Trains", status=2, ARGORA_ENCODER=str(tmp_path)).stderr
    )


@pytest.mark.parametrize(("room", "status"), [(20_000, 2), (400_000, 0)])
def test_without_room_on_disk_the_cache_is_done_without_and_results_stay_whole(
    survey, survey_file, cache, tmp_path, room, status
):
    survey.save(out := tmp_path / "out")
    before = {path: path.read_bytes() for path in out.iterdir()}
    done = subprocess.run(
        [ARGORA, "summarize", survey_file, "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    assert "Going on without the cache" in done.stderr
    assert ({path: path.read_bytes() for path in out.iterdir()} == before) == ("Error: Cannot write" in done.stderr)


def test_ctrl_c_ends_with_a_message_and_writes_nothing(cache, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"The number {n} bus is late.\n" for n in range(5000)))
    asked = [ARGORA, "summarize", tmp_path / "a.txt", "--out", tmp_path / "out"]
    heeding = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(asked, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as run:
        assert "Reading" in run.stderr.readline()
        os.kill(run.pid, signal.SIGINT)
        assert (run.stderr.read().strip()[:11], run.wait()) == ("Interrupted", 130)
    assert not (tmp_path / "out").exists()


def test_a_run_replaces_only_its_own_unedited_files(survey, tmp_path):
    (tmp_path / "report.html").write_text("My own report")
    with pytest.raises(argora.ArgoraError, match="not from an earlier run"):
        survey.save(tmp_path)
    (tmp_path / "report.html").rename(tmp_path / "mine.html")
    argora.mine("Fares should be cut.").save(tmp_path)
    survey.save(tmp_path)
    survey.recount(0.8).save(tmp_path)
    assert argora.Arguments.load(tmp_path).documents
    (tmp_path / "results.xlsx").write_text("My edits")
    with pytest.raises(argora.ArgoraError, match="has been edited"):
        survey.save(tmp_path)


@pytest.mark.parametrize("locked", ["results.xlsx", "report.html", "summary.json"])
def test_a_file_that_another_program_holds_leaves_the_earlier_result_whole(survey, tmp_path, monkeypatch, locked):
    survey.save(tmp_path)
    before, move = {path: path.read_bytes() for path in tmp_path.iterdir()}, os.replace

    def as_on_windows(source, target):
        if tmp_path / locked in (Path(source), Path(target)):
            raise PermissionError(13, "The file is in use")
        move(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(argora.ArgoraError, match=f"{locked}.*close it"):
        survey.recount(0.8).save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_single_output_replaces_only_its_own_kind(command, tmp_path):
    asked = ["explain", "Buses are late", "The bus is late", "--html", tmp_path / "page.html"]
    command(*asked)
    command(*asked)
    (tmp_path / "page.html").write_text("<p>My own page")
    assert "Argora did not write it" in command(*asked, status=2).stderr
    assert (tmp_path / "page.html").read_text() == "<p>My own page"
