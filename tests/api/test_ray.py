"""A real Ray cluster, on loopback only."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading

import psutil
import pytest

import argora
from argora._keypoints.matching import people, scope_answers
from argora._mining import mining
from argora._models.encoders import vectors

LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "disabled"}
LOOPBACK["RAY_ENABLE_AUTO_CONNECT"] = "0"
HEAD = """
import sys, ray, ray._private.node
# Its API server would ask cloud metadata services where it runs, even with usage statistics off.
ray._private.node.Node.start_api_server = lambda *arguments, **options: None
started = ray.init("local", num_cpus=2, object_store_memory=200_000_000, include_dashboard=False, _temp_dir=sys.argv[1])
print(started.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def cluster():
    """Its address and its process."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        for name, value in LOOPBACK.items():
            patch.setenv(name, value)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", HEAD, folder], **pipes) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield address, psutil.Process(head.pid)


def is_working(process):
    try:
        return "ray::Map" in "".join(process.cmdline())
    except psutil.NoSuchProcess:
        return False


def test_results_are_the_same_as_here_even_if_a_worker_is_killed(cluster, submissions, survey_rows, monkeypatch):
    monkeypatch.setattr(vectors, "_CHUNK", 12)
    monkeypatch.setattr(scope_answers, "_BLOCK", 200)
    monkeypatch.setattr(mining, "_CHARACTERS_SENT", 2000)
    monkeypatch.setattr(people, "MOST_SAMPLED", 250)
    (address, head), killed = cluster, []

    def kill_a_worker(stage, done, total):
        busy = list(filter(is_working, head.children(recursive=True)))
        if stage == "Reading" and done and busy and not killed:
            os.kill(busy[0].pid, signal.SIGKILL)
            killed.append(done < total)

    texts, asked = [row["answer"] for row in survey_rows], {"key_points": ["Buses are late", "Rent is too high"]}
    spread = argora.summarize(texts, **asked, cache=False, ray=address, progress=kill_a_worker)
    assert killed == [True]
    assert spread == argora.summarize(texts, **asked, cache=False)
    assert argora.mine(submissions, ray=address) == argora.mine(submissions)


def test_an_interrupted_run_leaves_no_job_running(cluster, survey_rows, monkeypatch):
    monkeypatch.setattr(vectors, "_CHUNK", 4)

    def interrupt(stage, done, total):
        if stage == "Reading" and done:
            raise InterruptedError

    def executors():
        return [thread for thread in threading.enumerate() if "StreamingExecutor" in type(thread).__name__]

    with pytest.raises(InterruptedError) as held:  # Its traceback keeps the job from being collected.
        argora.summarize([row["answer"] for row in survey_rows], cache=False, ray=cluster[0], progress=interrupt)
    assert held.traceback and not executors()


def test_a_cluster_that_is_not_there_is_named_at_once(command, survey_file, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = command("summarize", survey_file, "--out", tmp_path, "--ray", address, status=2, **LOOPBACK)
    assert f"Cannot connect to the Ray cluster at {address}" in done.stderr
