import gzip

import numpy as np
import pytest

from argora import ArgoraError
from argora._models.taggers.word_vectors import derived_vectors, read_vectors, stored_vectors

GLOVE = "the 1 2\nCourt 3 4\n. . . 2 3\ncourt 6 7\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("fasttext.vec", ("4 2\n" + GLOVE.replace("\n", " \r\n")).encode()),
        ("komninos.gz", gzip.compress(GLOVE.encode(), mtime=0)),
    ],
)
def test_a_word_is_looked_up_as_written_then_in_lower_case_then_as_unknown(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = stored_vectors(read_vectors(tmp_path / name, {"The"}).tensors())
    assert vectors.of(["Court", "COURT", "The", "zebra"]).tolist() == [[3, 4], [6, 7], [1, 2], [3, 4]]


def test_a_rare_word_is_kept_only_if_the_corpus_has_it(tmp_path):
    (tmp_path / "many.txt").write_text("".join(f"w{n} {n % 7}\n" for n in range(50_010)))
    assert read_vectors(tmp_path / "many.txt", {"W50005"}).words[49_999:] == ["w49999", "w50005"]


@pytest.mark.parametrize("line", [b"a 1", b"a 1 x", b"a 1 nan", b"a 0.1 0.2 0.3", b"a \x00\x9f\x80"])
def test_a_malformed_line_is_named(tmp_path, line):
    (tmp_path / "v.txt").write_bytes(b"the 1 2\n" + line)
    with pytest.raises(ArgoraError, match=r"v\.txt, line 2"):
        read_vectors(tmp_path / "v.txt", {"the"})


def test_derived_vectors_place_unseen_words_near_their_synonyms(survey_rows):
    vectors = derived_vectors([word for row in survey_rows for word in row["answer"].split()])
    physician, doctor, pothole = vectors.of(["Physician", "doctor", "pothole"])
    assert np.linalg.norm(physician - doctor) < 0.6 * np.linalg.norm(physician - pothole)
