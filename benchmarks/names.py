"""How many people's names --redact masks, how many other words, and how long it takes.

    python benchmarks/names.py DATA_FOLDER

Made-up names are put into made-up sentences, and each of those at the end of a real patient's comment. A name is
found if all of it is masked. Other words are counted in 600 answers of the Austin survey.
"""

import random
import sys
import time
from pathlib import Path

import pandas as pd

from argora._models.name_finder import NAME_WORD, names_in
from argora._progress import silent

FIRST = "Sarah Tom Priya Mohammed Siobhan Kwame Mei Olek Grace Mark Ines Yusuf Chloe Darren Aroha Tunde Bill Joy"
LAST = "Patel Okafor Smith Nguyen Kowalczyk O'Connor Brown Garcia Haddad Lindqvist Baker Rahman Cook Tanaka"
SENTENCES = (
    "{first} was very kind to my mother.",
    "Please thank {first} {last} for the help.",
    "I was seen by Dr {last}, who never listened.",
    "My neighbour {first} has the same problem.",
    "I rang twice and {first} hung up on me.",
    "Councillor {last} promised to fix it.",
    "This is the third time that {first} {last} has written to you.",
    "Nurse {first} explained everything.",
    "Tell {first} that the bus is late.",
    "Thanks {first}!",
)


def main(data: Path) -> None:
    rng, comments = random.Random(0), pd.read_csv(data / "nhs/feedback.csv")["answer"].dropna()
    made = [
        (
            rng.choice(comments.tolist())[:150].rstrip(". ") + ". ",
            sentence,
            {"first": first, "last": rng.choice(LAST.split())},
        )
        for sentence in SENTENCES
        for first in FIRST.split()
    ]
    ways = {"as written": (str, str), "in lower case": (str.lower,) * 2, "in capitals": (str.upper,) * 2}
    for way, (whole, typed) in (ways | {"with only the name in lower case": (str, str.lower)}).items():
        texts = [whole(before + own.format(**{n: typed(parts[n]) for n in parts})) for before, own, parts in made]
        found, n_found = names_in(texts, silent), 0
        for text, (_, sentence, parts) in zip(texts, made, strict=True):
            n_found += {typed(parts[n]) for n in parts if f"{{{n}}}" in sentence} <= {text[a:b] for a, b in found[text]}
        print(f"Recall, {way}: {n_found / len(texts):.2f} of {len(texts)}")
    answers = pd.read_csv(data / "austin/dataset_austin.csv")["text"].dropna().sample(600, random_state=0)
    start, n_words = time.process_time(), sum(len(NAME_WORD.findall(text)) for text in answers)
    words = pd.Series([text[a:b].lower() for text, spans in names_in(answers, silent).items() for a, b in spans])
    print(f"Austin: {len(words)} of {n_words:,} words in {time.process_time() - start:.0f} processor seconds")
    print(words.value_counts().to_dict())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
