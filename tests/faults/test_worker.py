"""A worker is the running executable started again, however it was found and whatever becomes of it."""

import json
import os
import shutil
import subprocess

import pytest

from support import BINARY, environment, warpgauge
from support.faults import assert_run_outlives_its_file, statuses


@pytest.fixture
def installed(tmp_path):
    (tmp_path / "some bin").mkdir()
    return shutil.copy(BINARY, tmp_path / "some bin")


@pytest.mark.parametrize("command", ["warpgauge", "./link", "some bin/warpgauge"])
def test_it_starts_from_the_path_a_link_or_a_relative_name(command, installed, tmp_path):
    (tmp_path / "link").symlink_to(installed)
    # A namesake in the working folder must not be mistaken for the program.
    shutil.copy(shutil.which("false"), tmp_path / "warpgauge")
    printed = subprocess.check_output(
        [command, "run", "prediction", "--effort", "tiny", "--output", "-", "--quiet"],
        cwd=tmp_path,
        env=environment({"PATH": f"{tmp_path / 'some bin'}:{os.environ['PATH']}"}),
    )
    assert statuses(json.loads(printed)) == ["ok"]


def test_the_program_may_be_replaced_during_a_run(installed, tmp_path):
    assert_run_outlives_its_file(installed, installed, tmp_path)


@pytest.mark.parametrize(
    "words, cause",
    [
        ([], "a channel and a job"),
        (["9", "not JSON"], "not a job"),
        (["9", '{"build": "warpgauge 0.0.1"}'], "replaced during the run"),
    ],
)
def test_a_worker_refuses_anything_but_its_own_job(words, cause):
    assert cause in warpgauge("--worker", *words, status=2).stderr
