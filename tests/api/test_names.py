"""All names here are made up."""

from dataclasses import replace

import argora

TEXTS = [
    "Nurse Siobhan Okafor was kind, but the bus is late.",
    "the bus is late and siobhan knows it",
    "PLEASE THANK PRIYA FOR THE HELP",
    "Will the bus ever come? Ask Dr Lindqvist at Blue Heron.",
]


def test_names_are_masked_in_every_file_and_can_be_corrected(command, tmp_path):
    argora.summarize(TEXTS, key_points=["Buses are late", "Siobhan was kind"]).save(tmp_path / "run")
    command("names", tmp_path / "run", "--out", listing := tmp_path / "names.csv")
    lines = listing.read_text("utf-8-sig").splitlines()
    assert lines[1].startswith("Siobhan,yes,3,")
    listing.write_text("\n".join([*lines, "blue heron,,,"]).replace("Lindqvist,yes", "Lindqvist,no"))
    command("recount", tmp_path / "run", "--redact", "--names", listing, "--out", tmp_path / "public")
    written = b"".join(file.read_bytes() for file in (tmp_path / "public").iterdir()).lower()
    assert not [name for name in (b"siobhan", b"okafor", b"priya", b"heron") if name in written]
    assert (
        argora.Summary.load(tmp_path / "public")
        .responses[3]
        .text.startswith("Will the bus ever come? Ask ██ Lindqvist")
    )


def test_without_the_model_only_listed_names_are_masked_and_that_is_said():
    summary = argora.summarize(TEXTS, key_points=["Buses are late"])
    public = summary.for_publishing(redact=True, find_names=False, names={"Priya": True})
    assert "Siobhan" in public.responses[0].text and "PRIYA" not in public.responses[2].text
    assert "Other names" in public.warnings[-1]


def test_a_speaker_a_rule_and_the_title_are_masked_too(tmp_path):
    text = "My neighbour Peter Halloran said that the buses are always late. I think the council should fund more."
    points = [{"text": "Buses are late", "never_contain": "Margaret Okonkwo"}]
    summary = replace(argora.summarize([text], key_points=points, units="claims"), title="Views of Peter Halloran")
    assert "Halloran" in summary.responses[0].mined.components[0].actor
    summary.for_publishing(redact=True).save(tmp_path)
    written = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"Halloran" not in written and b"Okonkwo" not in written


def test_sparing_a_phrase_spares_its_words_nowhere_else():
    summary = argora.summarize(["Thanks to Mark Jones.", "I met Mark Austin there."], key_points=["Thanks"])
    public = summary.for_publishing(redact=True, names={"Mark Austin": False})
    assert ["Mark" in response.text for response in public.responses] == [False, True]
