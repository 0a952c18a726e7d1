import pytest
from hypothesis import given
from hypothesis import strategies as st

from argora import ArgoraError
from argora._inputs.corpora.brat import read_brat, write_brat
from argora._inputs.corpora.conll import read_conll, write_conll
from argora._inputs.corpora.reader import read_corpus
from argora._mining.sequences import sequences_of, task_for
from argora._models.taggers.tagger import Task
from argora._records.documents import Document, Relation, Span

TEXT = "Rents 😀 are too high,\nsince pay is flat. We say so.\n"
ANN = """T1\tClaim 0 5;8 20\tRents are too high
T2\tEvidence 28 39\tpay is flat
T3\tTopic 28 31\tpay
R1\tSupports Arg1:T2 Arg2:T1\t
A1\tStance T1 Against
M2\tHedged T2
#1\tAnnotatorNotes T1\tcheck this
"""


def brat(folder, ann=ANN, text=TEXT):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(ann.encode())
    return read_brat(folder / "a.ann", "a")


def conll(folder, content):
    (folder / "a.conll").write_text(content, encoding="utf-8")
    return read_conll(folder / "a.conll", "a")


def marked(document):
    return [(span.label, [document.text[a:b] for a, b in span.fragments]) for span in document.spans]


def test_brat_is_read_and_written_whole(tmp_path):
    document = brat(tmp_path)
    assert marked(document) == [("Claim", ["Rents", "are too high"]), ("Evidence", ["pay is flat"]), ("Topic", ["pay"])]
    assert [span.attributes for span in document.spans] == [{"Stance": "Against"}, {"Hedged": None}, {}]
    assert document.relations == (Relation("R1", "Supports", "T2", "T1"),)
    write_brat([document], tmp_path / "out")
    assert read_brat(tmp_path / "out/a.ann", "a") == document
    assert "check this" in (tmp_path / "out/a.ann").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", [TEXT.replace("\n", "\r\n"), "\ufeff" + TEXT])
def test_a_text_that_was_saved_again_keeps_its_spans(tmp_path, text):
    assert marked(brat(tmp_path, ANN.replace("\n", "\r\n"), text)) == marked(brat(tmp_path))


def test_a_quotation_may_run_over_a_line_break(tmp_path):
    document = brat(tmp_path, "T1\tClaim 16 27\thigh,\nsince\nT2\tClaim 0 5\tRents\n")
    assert marked(document) == [("Claim", ["high,\nsince"]), ("Claim", ["Rents"])]


def test_offsets_are_trusted_over_one_odd_quotation(tmp_path, caplog):
    assert marked(brat(tmp_path, ANN.replace("\tpay\n", "\twages\n")))[2] == ("Topic", ["pay"])
    assert "a.ann, line 3" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T4\tClaim 5 x\tRents", "not a brat annotation"),
        ("T4\tClaim 5 500\t", "no stretch of the text"),
        ("T4\tClaim 9 5\t", "no stretch of the text"),
        ("T1\tClaim 0 5\tRents", "already used on line 1"),
        ("R2\tSupports Arg1:T2 Arg2:T9", "refers to T9"),
        ("R2\tSupports Arg1:T2", "not a brat annotation"),
        ("A3\tStance T9 For", "refers to T9"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, cause):
    with pytest.raises(ArgoraError, match=rf"a\.ann, line 8.*{cause}"):
        brat(tmp_path, f"{ANN}{line}\n")


def test_an_edited_text_is_refused(tmp_path):
    with pytest.raises(ArgoraError, match="changed after it was annotated"):
        brat(tmp_path, text="A new title\n" + TEXT)


def test_a_document_with_nothing_marked_is_pointed_out(tmp_path, caplog):
    task_for([brat(tmp_path), Document("untouched", "Words.")], None, {}, "lines")
    assert "nothing marked: 1, such as untouched" in caplog.text


def test_tags_follow_the_task(tmp_path):
    document = brat(tmp_path)
    own = task_for([document], None, {}, "lines")
    first, second = sequences_of([document], own)
    assert first.tags == ["B-Claim", "O", "B-Claim", "I-Claim", "I-Claim", "O"]
    assert second.tags[:5] == ["O", "B-Evidence", "I-Evidence", "I-Evidence", "O"]
    renamed = {"Evidence": "premise", "Topic": "O"}
    assert sequences_of([document], task_for([document], None, renamed, "lines"))[1].tags[1] == "B-premise"
    by_sentence = sequences_of([document], task_for([document], "claim", renamed, "sentences"))
    assert [(s.text, set(s.tags)) for s in by_sentence[1:]] == [("since pay is flat.", {"O"}), ("We say so.", {"O"})]


@pytest.mark.parametrize(
    "content",
    [
        "# B-X\nb I-X\nc B-X\nd O\n",
        "# a comment\n1\t#\t_\tB-X\n2\tb\t_\tI-X\n3\tc\t_\tB-X\n4\td\t_\tO\n\n\n",
        "-DOCSTART- -X- O\n\n# NN B-X\nb NN E-X\nc NN S-X\nd NN O",
        "# sent_id = S-1\n# text = b E-x\n1 # B-X\n2-3 bc _\n2 b I-X\n3 c B-X\n3.1 e O\n5 d O\n",
        "#\tI-X\r\nb\tI-X\r\nc\tB-X\r\nd\tO\r\n",
    ],
)
def test_the_dialects_of_conll(tmp_path, content):
    (document,) = conll(tmp_path, content)
    assert (document.text, marked(document)) == ("# b c d\n", [("X", ["# b"]), ("X", ["c"])])


@pytest.mark.parametrize(("line", "cause"), [("b", "not a token"), ("b Claim", "not a token"), ("b B-P:3:S", "links")])
def test_a_malformed_conll_line_is_named(tmp_path, line, cause):
    with pytest.raises(ArgoraError, match=rf"a\.conll, line 2.*{cause}"):
        conll(tmp_path, f"a O\n{line}\n")


def test_conll_keeps_links_and_says_what_it_loses(tmp_path, caplog):
    write_conll([brat(tmp_path)], tmp_path / "a.conll")
    (document,) = read_conll(tmp_path / "a.conll", "other")
    assert (document.id, document.spans[0].attributes) == ("a", {"Stance": "Against"})
    assert document.relations == (Relation("R1", "Supports", "T3", "T1"),)
    assert "1 spans hidden by a longer one, 1 spans cut in pieces, 1 attributes, 1 notes and events" in caplog.text


@given(st.text("ab é😀.'#\n\r\t\xa0\u2028", min_size=1, max_size=40).filter(str.strip), st.data())
def test_any_document_keeps_its_tokens_and_tags_through_both_formats(tmp_path_factory, text, data):
    folder, task, place = tmp_path_factory.mktemp("trip"), Task(name="own"), st.integers(0, len(text))
    ranges = data.draw(st.lists(st.tuples(place, place).map(sorted).filter(lambda r: r[0] < r[1]), max_size=1))
    document = Document("a", text, tuple(Span("T1", "X", (tuple(r),)) for r in ranges))
    write_brat([document], folder)
    write_conll([document], folder / "a.conll")
    expected = [(s.words, s.tags) for s in sequences_of([document], task)]
    assert "".join(word for words, _ in expected for word in words) == "".join(text.split())
    for copy in read_corpus([folder]).documents:
        assert [(s.words, s.tags) for s in sequences_of([copy], task)] == expected


def test_a_sentence_that_is_one_number_keeps_it(tmp_path):
    assert [d.text for d in conll(tmp_path, "In IN O\n\n1996 CD O\n")] == ["In\n", "1996\n"]


def test_names_fix_the_split(tmp_path):
    for name in ("train/x.conll", "en-dev.conll", "eng.testb", "contest.conll"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("a O\n")
    assert read_corpus([tmp_path]).parts == {"train/x-1": "train", "en-dev-1": "dev", "eng.testb-1": "test"}
    assert read_corpus([tmp_path / "eng.testb"]).parts == {}


def test_every_annotation_of_the_judgments_survives_a_round_trip(shared_data, tmp_path):
    documents = read_corpus([shared_data / "echr"]).documents
    assert (len(documents), len({document.digest for document in documents})) == (12, 7)
    assert [sum(len(getattr(d, part)) for d in documents) for part in ("spans", "relations")] == [853, 696]
    write_brat(documents, tmp_path)
    for before, after in zip(documents, read_corpus([tmp_path]).documents, strict=True):
        assert after.relations == before.relations
        assert [s.attributes for s in after.spans] == [s.attributes for s in before.spans]
        assert [s.tags for s in sequences_of([after], Task())] == [s.tags for s in sequences_of([before], Task())]
