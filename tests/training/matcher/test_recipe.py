import tomllib

import pytest

from argora import ArgoraError
from argora._inputs.corpora.similarities import read_argq, read_sts
from argora._training.matcher.options import with_options
from argora._training.matcher.recipe import checked, read_recipe, recipe_names
from argora._training.transformer import encoder_folder


@pytest.mark.parametrize("name", recipe_names())
def test_a_printed_recipe_reads_back_the_same(name):
    recipe = read_recipe(name)
    assert checked(tomllib.loads(recipe.to_toml()), name) == recipe


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[[stages]]\nmethod = "siamese"\nepoch = 2', "stage 1, siamese, epoch: no such setting"),
        ('[[stages]]\nmethod = "mlm"\nepochs = "two"', "epochs: Input should be a valid integer"),
        ('[[stages]]\nmethod = "snn"', "expected tags: 'tsdae', 'mlm'"),
        ('[[stages]]\nmethod = "joint"\n[[stages]]\nmethod = "mlm"', 'no stage can follow "joint"'),
        ("encoder = roberta", "is not TOML"),
        ("", "stages: Field required"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, content, message):
    (tmp_path / "recipe.toml").write_text(content)
    with pytest.raises(ArgoraError, match=message):
        read_recipe(str(tmp_path / "recipe.toml"))


def test_options_add_stages_in_order_and_change_the_main_one():
    recipe = with_options(
        read_recipe("tsdae-snn"), {"seed": 3}, {"epochs": 7}, adapt="mlm", auxiliary=["sts"], features="tfidf"
    )
    assert [(s.method, s.epochs) for s in recipe.stages] == [("mlm", 1), ("sts", 1), ("siamese", 7), ("features", 3)]
    assert (recipe.seed, recipe.stages[-1].kind) == (3, "tfidf")


def test_pickled_weights_are_not_loaded(tmp_path):
    for name in ("config.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ArgoraError, match="can run code"):
        encoder_folder(str(tmp_path))


def test_the_auxiliary_sets_are_read_without_the_subjects_that_are_tested_on(shared_data):
    sts, argq = read_sts(shared_data / "stsb"), read_argq(shared_data / "argq30k")
    assert (len(sts), sts[1].score) == (5749, 0.76)
    topics = {pair.right for pair in argq}
    assert "We should abandon marriage" in topics
    assert not {"We should end affirmative action", "We should abandon the use of school uniform"} & topics
