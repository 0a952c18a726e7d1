"""Helper processes give the same results as one process, and never outlive their run."""

import os
import signal
import subprocess
import sys
from multiprocessing import get_context

import psutil
import pytest

import argora
from argora import _processes
from argora._keypoints import streaming
from argora._keypoints.matching import people
from argora._processes import in_processes
from argora._text import masks, screening

WAITING = """
import os, time
from argora._processes import in_processes
for pid in in_processes(lambda seconds: time.sleep(seconds) or os.getpid(), [0] + [600] * 20):
    print(pid, flush=True)
"""
"""With no guard around its work, as users write scripts."""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_a_run_in_helpers_writes_the_same_files(survey_rows, monkeypatch, tmp_path):
    monkeypatch.setattr(people, "MOST_SAMPLED", 100)
    for module, name in ((streaming, "_BATCH"), (screening, "_TEXTS_AT_ONCE"), (masks, "_TEXTS_AT_ONCE")):
        monkeypatch.setattr(module, name, 16)
    texts = [row["answer"] for row in survey_rows] + ["<p>The bus is late. Write to kim@example.org</p>"] * 12
    helpers = set()

    def run(name):
        def look(*_):
            helpers.update(child.pid for child in psutil.Process().children() if "Loky" in "".join(child.cmdline()))

        argora.summarize(texts, key_points=["Buses are late", "Rent"], model="fast", progress=look).save(
            tmp_path / name
        )
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    spread = run("spread")
    assert len(helpers) == 2 and not any(map(psutil.pid_exists, helpers))
    assert b"kim@" not in spread["report.html"] and b"Write to" in spread["report.html"]
    monkeypatch.setattr(_processes, "_MOST_PROCESSES", 1)
    assert run("alone") == spread


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_helpers_end_with_their_run_however_that_ends(ending, tmp_path):
    (script := tmp_path / "script.py").write_text(WAITING)
    (folder := tmp_path / "answers").mkdir()
    (folder / "signal.py").write_text("open('imported', 'w')")
    with psutil.Popen([sys.executable, script], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert int(run.stdout.readline()) != run.pid
        helpers = [child for child in run.children() if "Loky" in "".join(child.cmdline())]
        run.send_signal(ending)
        run.wait(60)
    alive = psutil.wait_procs(helpers, timeout=10)[1]
    assert len(helpers) == 2 and all(helper.status() == psutil.STATUS_ZOMBIE for helper in alive)
    assert not (folder / "imported").exists()


def test_where_no_helper_can_start_the_work_is_done_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert set(in_processes(lambda _: os.getpid(), range(20))) == {os.getpid()}


def test_a_helper_that_is_killed_gives_an_error_with_a_way_out():
    with pytest.raises(argora.ArgoraError, match="OMP_NUM_THREADS=1"):
        list(in_processes(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(20)))


def test_an_error_in_a_helper_is_raised_as_it_is():
    with pytest.raises(ZeroDivisionError):
        list(in_processes(lambda n: 1 / n, range(20)))


def test_a_worker_of_the_users_own_pool_does_the_work_itself():
    with get_context("spawn").Pool(1) as pool:
        texts = [f"Call 020 7946 0{n % 1000:03} about bus {n}" for n in range(60_000)]
        assert len(pool.apply(masks.masked_among, [texts])) == len(texts)
