import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import argora

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("The public datasets are not at ../shared/data.")
    return folder


@pytest.fixture(scope="session")
def survey_file():
    return ROOT / "examples" / "town-survey.csv"


@pytest.fixture(scope="session")
def survey_rows(survey_file):
    with survey_file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


@pytest.fixture(scope="session")
def survey(survey_rows):
    columns = {name: [row[name] for row in survey_rows] for name in survey_rows[0]}
    return argora.summarize(columns["answer"], ids=columns["id"], groups={"age": columns["age"]})


@pytest.fixture(scope="session")
def command():
    """Run the installed command, check its exit status, and return the finished process."""

    def run(*arguments, status=0, stdin=None, **environment):
        done = subprocess.run(
            [Path(sys.executable).with_name("argora"), *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            input=stdin,
            env={**os.environ, **environment},
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
