import pytest
import safetensors.torch
import torch

from argora import ArgoraError
from argora._training.checkpoints import restoring


def test_format_1_opens_and_a_newer_one_says_so(root, tmp_path):
    stored, weight = root / "tests/fixtures/checkpoint-format-1.safetensors", torch.nn.Parameter(torch.zeros(2))
    optimizer = torch.optim.AdamW([weight])
    with restoring(stored, optimizer) as (groups, series):
        assert groups["weights"]["x"].tolist() == pytest.approx([0.999, 0.999], abs=1e-4)
        assert series == {"losses": [2.0]}
    assert optimizer.state[weight]["step"] == 1
    safetensors.torch.save_file(safetensors.torch.load_file(stored), tmp_path / "newer", {"format": "2"})
    with pytest.raises(ArgoraError, match="Upgrade argora"), restoring(tmp_path / "newer", optimizer):
        pass
