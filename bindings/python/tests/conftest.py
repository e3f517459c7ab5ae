import os
from pathlib import Path

import pytest
from support import command

import segfair


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    """The synthetic example. Tests only read it."""
    path = tmp_path_factory.mktemp("example") / "cohort"
    command("example", "--out", path, "--count", 120)
    return path


@pytest.fixture(scope="session")
def methods(cohort):
    return sorted(path for path in cohort.iterdir() if path.is_dir() and path.name != "truth")


@pytest.fixture(scope="session")
def flags(cohort, methods):
    return ["--truth", cohort / "truth", "--pred", *methods, "--cases", cohort / "cases.csv", "--labels", "optic"]


@pytest.fixture(scope="session")
def study(cohort, methods):
    return segfair.Study.from_folders(cohort / "truth", methods, cohort / "cases.csv", labels="optic")


@pytest.fixture(scope="session")
def data():
    if "SEGFAIR_DATA" not in os.environ:
        pytest.skip("needs SEGFAIR_DATA")
    return Path(os.environ["SEGFAIR_DATA"])
