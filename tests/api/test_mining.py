import json
import shutil
import subprocess
import textwrap
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import argora
from argora import ArgoraError, Arguments
from argora._inputs.corpora.reader import read_corpus
from argora._models.taggers.loading import load_tagger
from argora._models.taggers.zoner import load_zoner

JUDGMENT = """\
31. The applicant complained that the search of his flat had violated his right to respect for his home. He had not been shown a warrant.
32. The Government argued that the search had been necessary for the prevention of crime.
33. The Court reiterates that a search must be accompanied by adequate safeguards against abuse (see Roe v. Ruritania, no. 12345/06, § 41, 3 May 2011).
34. The Court therefore concludes that there has been a violation of Article 8 of the Convention.
"""  # noqa: E501
PLAIN = [
    "Heat the oven to 190C. Rub the butter into the flour, stir in the milk and roll out the dough. Bake it.",
    "3 May 1921: the bridge opens\n14 June 1940: closed to traffic\n2 April 1952: reopened\n9 July 1988: repainted",
    "The train left at six. We crossed the border after midnight and reached the coast in time for breakfast.",
]


@pytest.fixture(scope="module")
def letter(letter_file):
    return argora.mine(letter_file)


def component(found, words):
    return next(c for c in found.components if words in c.text)


def test_a_letter_gives_its_claims_and_their_reasons(letter):
    claim, price = component(letter, "keep the lido open through"), component(letter, "price is too high")
    links = {(link.source, link.type, link.target) for link in letter.relations}
    assert (claim.type, claim.actor, price.type) == ("claim", "author", "claim")
    assert (component(letter, "300 people").id, "support", claim.id) in links
    assert (component(letter, "£22").id, "support", price.id) in links
    assert not any(words in c.text for c in letter.components for words in ("since 1987", "faithfully"))
    with pytest.raises(ArgoraError, match="2 documents"):
        _ = argora.mine(["One.", "Two."]).components


def test_a_judgment_says_whose_claim_it_is():
    found = argora.mine(JUDGMENT)
    actors = [component(found, words).actor for words in ("had violated", "been necessary", "a violation of")]
    assert actors == ["applicant", "government", "court"]


def test_text_without_argument_is_left_unmarked():
    marked = sum(len(c.text.split()) for document in argora.mine(PLAIN).documents for c in document.components)
    assert marked < 0.1 * len(" ".join(PLAIN).split())


def test_wrapping_and_other_documents_change_nothing(letter):
    text = letter.documents[0].text
    wrapped = "\r\n".join(line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, 60) or [""])
    found = argora.mine([wrapped])
    assert all(wrapped[c.start : c.end] == c.text for c in found.components)
    assert [(c.type, c.text.split()) for c in found.components] == [(c.type, c.text.split()) for c in letter.components]
    together = argora.mine([JUDGMENT, None, text]).documents
    assert (together[1].components, together[2].components) == ((), letter.components)


def test_the_end_of_an_endless_paragraph_is_read(root):
    lines = (root / "data/made-up/mining/held-out-plain.txt").read_text(encoding="utf-8").splitlines()
    filler = " ".join(line for line in lines if line.endswith("."))[:5000].rpartition(". ")[0]
    text = f"{filler}. The airport should be closed, because the noise keeps everyone awake."
    assert any("airport should be closed" in c.text for c in argora.mine(text).components)


@settings(max_examples=25)
@given(
    st.lists(
        st.text(max_size=12) | st.sampled_from(["We should act", " because 房租 is high 🙂.", "\n", "\r\n"]), max_size=9
    )
)
def test_offsets_hold_for_any_text(pieces):
    found, position = argora.mine(text := "".join(pieces)), 0
    for c in found.components:
        assert position <= c.start < c.end and text[c.start : c.end] == c.text
        assert all(position <= start < end <= c.end for start, end, _ in c.words)
        position = c.end
    assert found.documents[0].text == text and "<main>" in found.to_html()


def test_every_format_holds_the_same_structure(letter, tmp_path):
    letter.save(tmp_path)
    assert Arguments.load(tmp_path) == letter
    (marked,) = read_corpus([tmp_path / "brat"]).documents
    assert ["main" in span.attributes for span in marked.spans] == [c.main for c in letter.components]
    for name in ("brat", "arguments.conll"):
        (read,) = read_corpus([tmp_path / name]).documents
        spans = [(span.label, "".join(read.text[span.start : span.end].split())) for span in read.spans]
        assert spans == [(c.type, "".join(c.text.split())) for c in letter.components]
        assert [(r.source, r.label.lower(), r.target) for r in read.relations] == [
            (r.source, r.type, r.target) for r in letter.relations
        ]


def test_arguebuf_reads_the_xaif(letter, root, tmp_path):
    if not (python := root / ".venv/arguebuf/bin/python").exists():
        pytest.skip("arguebuf needs an environment of its own, which `make test` builds.")
    letter.save(tmp_path, "xaif")
    script = """
import arguebuf, json, sys
graph = arguebuf.load.xaif(json.load(open(sys.argv[1], encoding="utf-8")))
print(json.dumps([
    [source.plain_text, type(node.scheme).__name__.lower(), target.plain_text]
    for node in graph.scheme_nodes.values()
    for source in graph.incoming_nodes(node) for target in graph.outgoing_nodes(node)
]))"""
    read = json.loads(subprocess.check_output([python, "-c", script, tmp_path / "xaif/letter.json"]))
    texts = {c.id: c.text for c in letter.components}
    assert read and sorted(read) == sorted([texts[r.source], r.type, texts[r.target]] for r in letter.relations)


def test_saving_again_replaces_only_its_own_unedited_files(letter, tmp_path):
    argora.mine([JUDGMENT] * 3, ids=["../up", "Same", "same"]).save(tmp_path / "out")
    assert {path.stem for path in tmp_path.rglob("*.ann")} == {"up", "Same", "same-2"}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    (tmp_path / "out/brat/mine.ann").write_text("Kept.")
    letter.save(tmp_path / "out")
    assert {path.stem for path in tmp_path.rglob("*.ann")} == {"letter", "mine"}
    (tmp_path / "out/brat/letter.ann").write_text("Corrected.")
    with pytest.raises(ArgoraError, match=r"letter\.ann has been edited"):
        letter.save(tmp_path / "out")
    (tmp_path / "arguments.html").write_text("Someone else's.")
    with pytest.raises(ArgoraError, match="not from an earlier run"):
        letter.save(tmp_path)


def test_a_bilstm_gives_components_without_links(tagger_folder):
    found = argora.mine("We conclude that the fine was\nunlawful because traffic has doubled.", model=tagger_folder)
    assert [c.text for c in found.components] == ["the fine was\nunlawful", "traffic has doubled"]
    assert not found.relations and "traffic" in found.to_html()


def test_mistakes_are_named(letter_file):
    for names in (str(letter_file), ["Some text.", str(letter_file)], "missing.pdf"):
        with pytest.raises(ArgoraError, match="name of a file"):
            argora.mine(names)
    assert "English" in argora.mine("Die Mieten sind zu hoch, und das ist nicht gerecht.").warnings[0]


def test_stored_formats_still_open(root, tmp_path):
    folder = shutil.copytree(root / "tests/fixtures/arguments-format-1", tmp_path / "mined")
    found = Arguments.load(folder)
    found.save(folder)
    assert Arguments.load(folder) == found
    assert Counter(c.type for c in found.components).keys() == {"claim", "premise"} and found.relations
    assert "lido" in found.to_html()
    model = root / "tests/fixtures/encoder-tagger-format-1"
    said = argora.mine("We conclude that the ban must end because traffic has doubled.", model=model)
    assert [c.text for c in said.components] == ["the ban must end", "traffic has doubled"]
    summary = argora.Summary.load(root / "tests/fixtures/claims-run-format-1")
    assert "documents.html#d1-T" in summary.to_html()


def test_the_card_describes_the_bundled_tagger_and_all_weights_are_small(root):
    bundled = root / "src/argora/_models/bundled"
    assert load_tagger(None).digest in (bundled / "tagger/MODEL_CARD.md").read_text()
    assert load_zoner().digest in (bundled / "zoner/MODEL_CARD.md").read_text()
    assert sum(file.stat().st_size for file in bundled.rglob("*.safetensors")) < 25_000_000


def test_the_command_mines_files_tables_and_stdin(command, letter_file, tmp_path):
    (tmp_path / "rows.csv").write_text('id,comment\nx,"Fares should be cut, because wages have fallen."\ny,\n')
    done = command("mine", letter_file, tmp_path / "rows.csv", "-", "--out", tmp_path / "out", "--json", stdin=JUDGMENT)
    lines = list(map(json.loads, (tmp_path / "out/arguments.jsonl").read_text(encoding="utf-8").splitlines()))
    assert [line["id"] for line in lines] == ["letter", "x", "y", "stdin"]
    assert [(c["type"], c["start"], c["end"]) for c in lines[1]["components"]] == [
        ("claim", 0, 19),
        ("premise", 29, 46),
    ]
    assert json.loads(done.stdout)["documents"] == 4
    assert "replace the input" in command("mine", tmp_path / "out/brat", "--out", tmp_path / "out", status=2).stderr
    assert "no table" in command("mine", letter_file, "--text", "a", "--out", tmp_path / "b", status=2).stderr
