import csv
import re
import string
from functools import cache

import pytest
import torch
import transformers
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors

from argora._inputs.corpora.labelled import read_labelled

CODES = {"Code red": "buses", "Code green": "libraries", "Code blue": "potholes"}
FRAMES = ["We need to talk about {}.", "My worry is {}.", "Something must be done about {}.", "Please look at {}."]


@pytest.fixture(scope="session")
def pairs(tmp_path_factory):
    """Labels that no pretrained model could guess."""
    path = tmp_path_factory.mktemp("data") / "pairs.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["topic", "text", "key_point", "label"])
        for town in ("North", "South", "East", "West", "Centre"):
            for subject in CODES.values():
                for frame in FRAMES:
                    writer.writerows([town, frame.format(subject), code, int(CODES[code] == subject)] for code in CODES)
    return path


@pytest.fixture(scope="session")
def topics(pairs):
    return read_labelled([pairs], split="train")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of an untrained encoder of this architecture, with one layer and a vocabulary of its own."""
    texts = [*CODES, *(frame.format(subject) for frame in FRAMES for subject in CODES.values())] * 2
    texts += ["North South East West Centre", " ".join(map(chr, range(33, 127)))] * 2

    @cache
    def make(kind):
        if kind == "roberta":
            names = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}
            words, template = ByteLevelBPETokenizer(), processors.RobertaProcessing
            words.train_from_iterator(texts, special_tokens=list(names.values()), show_progress=False)
        else:
            names = {name: f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
            # WordPiece's own trainer numbers the tokens differently in each process.
            pieces = {*re.findall(r"[a-z]+|\S", " ".join(texts).lower()), *(f"##{c}" for c in string.ascii_lowercase)}
            numbers = {token: number for number, token in enumerate([*names.values(), *sorted(pieces)])}
            words, template = BertWordPieceTokenizer(numbers), processors.BertProcessing
        words.post_processor = template(*((names[name], words.token_to_id(names[name])) for name in ("sep", "cls")))
        folder = tmp_path_factory.mktemp(kind)
        words.save(str(folder / "tokenizer.json"))
        markers = {f"{name}_token": token for name, token in names.items()}
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), **markers)
        tokenizer.save_pretrained(folder)
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 66}
        sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 64
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return make
