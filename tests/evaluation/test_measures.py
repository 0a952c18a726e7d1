import json
import subprocess
import sys

import pytest


def test_evaluate_agrees_with_the_shared_tasks_scorer(command, shared_data, tmp_path):
    argkp = shared_data / "argkp2021"
    ours = json.loads(command("evaluate", "matcher", argkp, "--json").stdout)
    command("match", argkp / "arguments_dev.csv", argkp / "key_points_dev.csv", "--out", tmp_path / "p.json")
    scorer = [sys.executable, shared_data.parent / "tools/score.py", "map", argkp, "dev", tmp_path / "p.json"]
    theirs = json.loads(subprocess.check_output(scorer))
    assert (ours["strict"], ours["relaxed"]) == pytest.approx((theirs["strict"], theirs["relaxed"]), abs=1e-3)
    assert ours["relaxed"] > 0.89
    assert ours["strict"] > 0.66
