"""Nothing leaves the machine. Every address here is a mock on loopback."""

import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from argora._models.hub import ENGLISH
from argora._training.transformer import encoder_folder

EVERYTHING = """
import sys, time
from pathlib import Path
import argora
argora.summarize(["The buses are late.", "My bus is never on time."]).save(sys.argv[1])
started = time.monotonic()
argora.mine("Fares should be cut, because wages have fallen.")
from argora._training.transformer import Transformer, encoder_folder
Transformer.load(encoder_folder()).read(["The buses are late."])
time.sleep(max(0, 20 - (time.monotonic() - started)))
"""


@pytest.fixture
def mock():
    """Its address, and the requests that it has refused."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def refuse(self):
            seen.append((self.requestline, self.headers))
            self.send_error(403)

        do_CONNECT = do_GET = do_HEAD = do_POST = refuse

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def through(proxy):
    names = ("http_proxy", "https_proxy", "all_proxy")
    return {**dict.fromkeys((*names, *map(str.upper, names)), proxy), "no_proxy": "", "NO_PROXY": ""}


def test_a_long_run_tries_no_connection_and_stores_no_device_id(mock, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    _ = encoder_folder(), [ENGLISH.file(name) for name in ENGLISH.digests]
    (home := tmp_path / "home").mkdir()
    # As on a user's machine: ONNX Runtime is also silent where a variable such as CI is set.
    own = {"HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE, "ARGORA_CACHE": os.environ["ARGORA_CACHE"]}
    subprocess.run([sys.executable, "-c", EVERYTHING, tmp_path / "out"], env=own | through(mock[0]), check=True)
    assert mock[1] == []
    assert not [path for path in home.rglob("*") if "deviceid" in path.name or "Microsoft" in path.parts]


def test_a_download_sends_no_token_and_no_telemetry(mock, command, tmp_path):
    hub = {"HF_HUB_CACHE": str(tmp_path), "HF_TOKEN": "hf_madeup", "HF_ENDPOINT": mock[0], "AI_AGENT": "made-up"}
    assert "refused the request with status 403" in command("explain", "a", "b", status=2, **hub).stderr
    assert mock[1] and all(ENGLISH.repository in line for line, _ in mock[1])
    assert not any(word in str(headers) for _, headers in mock[1] for word in ("hf_madeup", "torch/", "agent/"))


@pytest.mark.parametrize("cause", ["offline mode", "was refused", "the proxy"])
def test_a_failed_download_names_its_cause(mock, command, tmp_path, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": f"https://127.0.0.1:{closed.getsockname()[1]}"}
        hub |= {"offline mode": {"HF_HUB_OFFLINE": "1"}, "the proxy": through(mock[0])}.get(cause, {})
        assert cause in command("explain", "a", "b", status=2, **hub).stderr
    assert bool(mock[1]) == (cause == "the proxy")
