import tempfile
import tracemalloc

import numpy as np
import pytest

import argora
from argora._keypoints.matching import scope_answers
from argora._models.encoders import vector_store
from argora._models.encoders.vector_store import VectorStore

WIDTH, BATCH = 384, 100


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(vector_store, "_MOST_IN_MEMORY", 10)


def batch(number):
    rng = np.random.default_rng(number)
    return {f"{number} {n}": rng.bytes(4 * WIDTH + n) for n in range(BATCH)}


def holds(store, n_batches):
    return all(store[text] == encoding for number in range(n_batches) for text, encoding in batch(number).items())


def test_many_vectors_take_little_memory_and_leave_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    store = VectorStore()
    tracemalloc.start()
    for number in range(50):
        store.add(batch(number))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 0.25 * len(store) * WIDTH * 4
    assert holds(store, 50)
    assert list(tmp_path.iterdir()) == []


def test_when_the_disk_fills_up_the_rest_stay_in_memory():
    resource = pytest.importorskip("resource")
    store, limits = VectorStore(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(2.5 * BATCH * WIDTH * 4), limits[1]))
    try:
        for number in range(6):
            store.add(batch(number))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert holds(store, 6)


def test_without_a_temporary_folder_all_stay_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    store = VectorStore()
    for number in range(3):
        store.add(batch(number))
    assert holds(store, 3)


def test_a_summary_is_the_same_with_vectors_on_disk_and_answers_in_many_blocks(survey, survey_rows, monkeypatch):
    monkeypatch.setattr(vector_store, "_MOST_IN_MEMORY", 0)
    monkeypatch.setattr(scope_answers, "_BLOCK", 64)
    columns = {name: [row[name] for row in survey_rows] for name in ("answer", "id", "age")}
    assert argora.summarize(columns["answer"], ids=columns["id"], groups={"age": columns["age"]}) == survey
