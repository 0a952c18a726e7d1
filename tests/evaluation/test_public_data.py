import hashlib
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from argora import ArgoraError
from argora._evaluation.preparing import with_paragraphs
from argora._evaluation.public_data import PublicFile, PublicSet, fetch, public_sets
from argora._evaluation.rmu_echr import prepare_decisions
from argora._inputs.corpora.reader import read_corpus
from argora._progress import silent
from argora._records.documents import Document

DIGEST = hashlib.sha256(b"words").hexdigest()
FILES = (PublicFile("one.txt", "deep/a b.txt", DIGEST), PublicFile("two.txt", "all.zip", DIGEST, member="inner.txt"))
DATA = PublicSet("made-up", "", "", "", "", "", FILES)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(folder):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "repository/deep").mkdir(parents=True)
    (tmp_path / "repository/deep/a b.txt").write_bytes(b"words")
    with zipfile.ZipFile(tmp_path / "repository/all.zip", "w") as archive:
        archive.writestr("inner.txt", "words")
    return tmp_path / "repository"


def test_a_set_comes_from_a_server_a_checkout_or_an_earlier_download(serve, repository, tmp_path):
    for name, source in (("a", serve(repository)), ("b", repository), ("c", tmp_path / "a"), ("a", "nowhere")):
        folder = fetch(DATA, tmp_path / name, str(source), silent)
        assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"one.txt": b"words", "two.txt": b"words"}


def test_a_changed_or_missing_file_is_refused(serve, repository, tmp_path):
    address = serve(repository)
    (repository / "deep/a b.txt").write_bytes(b"other words")
    with pytest.raises(ArgoraError, match="checksum differs"):
        fetch(DATA, tmp_path / "out", address, silent)
    assert not (tmp_path / "out/one.txt").exists()
    with pytest.raises(ArgoraError, match=r"Cannot download.*--from FOLDER"):
        fetch(DATA, tmp_path / "out", f"{address}/elsewhere", silent)


def test_a_users_file_is_not_overwritten(repository, tmp_path):
    (tmp_path / "one.txt").write_text("my notes")
    with pytest.raises(ArgoraError, match="exists and is not the published file"):
        fetch(DATA, tmp_path, str(repository), silent)
    assert (tmp_path / "one.txt").read_text() == "my notes"


def test_the_list_credits_each_set(command):
    listing = command("data").stdout
    assert all(
        one.credit in listing and one.licence in listing and len(one.commit) == 40 for one in public_sets().values()
    )
    assert "For research only" in listing


def test_the_judgments_download_ready_for_training(shared_data, serve, command, tmp_path):
    command("data", "echr", "--from", serve(shared_data / "echr"), "--out", tmp_path)
    assert len(list((tmp_path / "judgments").glob("*.ann"))) == 7
    name = "CASE_OF__PERUS_v._SLOVENIA.ann"
    assert (tmp_path / "judgments" / name).read_bytes() == (shared_data / "echr/annotation/L" / name).read_bytes()


@pytest.mark.parametrize("name", ["argkp2021", "argq30k", "austin", "perspectrum", "polis", "stsb", "thinkp"])
def test_the_checksums_are_the_published_files(shared_data, name, tmp_path):
    assert any(fetch(public_sets()[name], tmp_path, str(shared_data / name), silent).iterdir())


def test_essays_get_their_paragraphs_though_a_word_is_cut_differently():
    essays = [Document("1", "On educatio n It helps .\n"), Document("2", "Art Yes\n")]
    paragraphs = [Document("", text) for text in ("On education", "It helps .", "Art", "Yes")]
    assert [essay.text for essay in with_paragraphs(essays, paragraphs)] == [
        "On educatio n\nIt helps .\n",
        "Art\nYes\n",
    ]


def test_the_decisions_get_ordinary_spacing_and_english_labels(tmp_path):
    paragraphs = [["4", ".", "It", "is", "ill", "-", "founded", "(", "see", "above", ")"], ["So", "too", "here", "."]]
    for folder, label in (("agent", "Staat"), ("argType", "Subsumtion")):
        tags = [["O", "O", f"B-{label}", *[f"I-{label}"] * 8], [f"I-{label}"] * 3 + ["O"]]
        (tmp_path / "test" / folder).mkdir(parents=True)
        rows = "".join(f"{words}\t{theirs}\n" for words, theirs in zip(paragraphs, tags, strict=True))
        (tmp_path / "test" / folder / "001.csv").write_text(f"tokens\tlabels\n{rows}")
    (decision,) = read_corpus([prepare_decisions(tmp_path)]).documents
    (span,) = decision.spans
    assert decision.text[span.start : span.end] == "It is ill-founded (see above)\nSo too here"
    assert (decision.id, span.attributes) == ("test/001", {"actor": "government", "legal-type": "application"})
