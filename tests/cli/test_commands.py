import json
import shutil
import socket
import subprocess
import sys

import pytest

from argora._models.hub import ENGLISH


@pytest.fixture(scope="module")
def run(command, survey_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, command("summarize", survey_file, "--id", "id", "--group", "age", "--out", folder)


def test_summarize_prints_a_table_and_writes_the_results(run, survey):
    folder, done = run
    assert {"summary.json", "responses.jsonl", "report.html", "results.xlsx"} <= {
        file.name for file in folder.iterdir()
    }
    assert (
        json.loads((folder / "summary.json").read_text(encoding="utf-8"))["key_points"]
        == survey.to_dict()["key_points"]
    )
    assert survey.key_points[0].text in done.stdout
    assert "Reading" in done.stderr


def test_threads_and_hash_seed_change_no_byte(run, command, survey_file, tmp_path):
    arguments = ["summarize", survey_file, "--id", "id", "--group", "age", "--out", tmp_path]
    command(*arguments, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", PYTHONHASHSEED="7")
    for name in ("summary.json", "responses.jsonl", "report.html"):
        assert (tmp_path / name).read_bytes() == (run[0] / name).read_bytes()


def test_stdin_to_json(command, tmp_path):
    done = command("summarize", "-", "--out", tmp_path, "--json", "--quiet", stdin="Buses are late\nThe bus is late\n")
    assert (json.loads(done.stdout)["key_points"][0]["people"], done.stderr) == (2, "")


def test_recount_needs_no_model(run, command, tmp_path):
    done = command("recount", run[0], "--strictness", "0.9", "--out", tmp_path, "--json", ARGORA_ENCODER=str(tmp_path))
    assert json.loads(done.stdout)["strictness"] == 0.9


def test_explain_and_words_read_a_run(run, command, survey, tmp_path):
    response = next(response for response in survey.responses if response.matches)
    match = response.matches[0]
    done = command("explain", response.id, match.key_point, "--run", run[0], "--json", "--html", tmp_path / "why.html")
    assert json.loads(done.stdout)["score"] == pytest.approx(match.score, abs=1e-4)
    assert "Why this scores" in (tmp_path / "why.html").read_text(encoding="utf-8")
    assert match.key_point in command("words", run[0], match.key_point).stdout


def test_explain_sends_no_control_characters_to_the_terminal(command):
    shown = command("explain", "Buses \x1b[2J are late", "Buses are unreliable", "--method", "loo").stdout
    assert "A match" in shown
    assert "\x1b" not in shown


def test_match_scores_each_argument_against_its_own_side(command, tmp_path):
    (tmp_path / "a.csv").write_text(
        "arg_id,argument,topic,stance\na1,Zoos are cruel,Ban zoos,1\na2,Zoos teach us,Ban zoos,-1\n"
    )
    (tmp_path / "k.csv").write_text(
        "key_point_id,key_point,topic,stance\nk1,Cruelty,Ban zoos,1\nk2,Education,Ban zoos,-1\n"
    )
    command("match", tmp_path / "a.csv", tmp_path / "k.csv", "--out", tmp_path / "p.json")
    scores = json.loads((tmp_path / "p.json").read_text())
    assert {argument: list(theirs) for argument, theirs in scores.items()} == {"a1": ["k1"], "a2": ["k2"]}


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--text", "nope"], "answer"),
        (["--topic", "a", "--topic-column", "area"], "not both"),
        (["--key-points", "missing.txt"], "missing.txt"),
        (["--strictness", "0"], "strictness"),
    ],
)
def test_a_mistake_gets_one_message_and_no_output(extra, cause, command, survey_file, tmp_path):
    assert cause in command("summarize", survey_file, "--out", tmp_path / "out", *extra, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_results_never_replace_an_input(run, command):
    assert "replace" in command("summarize", run[0] / "responses.jsonl", "--out", run[0], status=2).stderr


def test_help_loads_no_heavy_library():
    code = "import sys, argora._cli; print({'numpy', 'onnxruntime', 'torch', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_cached_model_runs_without_connecting(command, tmp_path):
    ENGLISH.file("tokenizer.json")
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        command("summarize", "-", "--out", tmp_path, stdin="Buses are late\n", HF_ENDPOINT=address)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_behind_a_firewall_the_encoder_comes_from_a_folder(command, tmp_path):
    (tmp_path / "encoder/onnx").mkdir(parents=True)
    for name in ENGLISH.digests:
        shutil.copy(ENGLISH.file(name), tmp_path / "encoder" / name)
    empty = {name: str(tmp_path / "cache") for name in ("HF_HOME", "HF_HUB_CACHE", "ARGORA_CACHE")}
    offline = {"HF_HUB_OFFLINE": "1", "ARGORA_ENCODER": str(tmp_path / "encoder"), **empty}
    assert json.loads(command("explain", "My bus is late", "Buses are late", "--json", **offline).stdout)["matched"]


def test_a_missing_encoder_says_how_to_get_it(command, tmp_path):
    empty = {name: str(tmp_path / "cache") for name in ("HF_HOME", "HF_HUB_CACHE", "ARGORA_CACHE")}
    done = command("explain", "Buses", "Trains", status=2, HF_HUB_OFFLINE="1", **empty)
    assert "ARGORA_ENCODER" in done.stderr
