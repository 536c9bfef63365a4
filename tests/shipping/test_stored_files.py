"""Every stored report stays readable, whole, and every shipped expectation file stays valid."""

import json

import pytest

from support import ROOT, Report, warpgauge
from support.schema import validate

REPORTS = sorted((ROOT / "results").rglob("*.json"))


def samples(report):
    return [
        (probe["id"], series["id"], point["x"], point["samples_ns"])
        for probe in report["probes"]
        for series in probe["series"]
        for point in series["points"]
    ]


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.name)
def test_a_stored_report_opens(path):
    stored = Report.load(path)
    validate(stored)
    replayed = Report(json.loads(warpgauge("analyze", path, "--output", "-").stdout))
    assert samples(replayed) == samples(stored)
    for results, keys in ("findings", ("id", "state", "value")), ("claims", ("id", "verdict")):
        assert [[each.get(key) for key in keys] for each in stored[results]] == [
            [each.get(key) for key in keys] for each in replayed[results]
        ], "results/README.md says how to bring the stored reports up to date"
    assert not stored["device"]["simulated"] and "host" not in stored["device"]
    assert stored["device"]["name"] in warpgauge("render", path).stdout


def test_a_slow_runtime_and_a_made_up_clock_give_no_false_figures():
    path = ROOT / "tests/replay/reports/rusticl.json"
    replayed = Report(json.loads(warpgauge("analyze", path, "--output", "-").stdout))
    assert replayed.value("latency.l1_bytes") == "undetermined"
    assert replayed.value("issue.dependent_cycles") == "undetermined"
    assert "--clock" in replayed.claim("register-latency")["reason"]
    assert replayed.value("divergence.warp_width") == 8


def test_the_stored_table_is_current():
    assert (ROOT / "results/table.md").read_text(encoding="utf-8") == warpgauge(
        "render", *REPORTS, "--format", "markdown"
    ).stdout


@pytest.mark.parametrize("name, status", [("pocl", 0), ("h100", 1), ("h200", 1)])
def test_expectation_files_on_the_stored_pocl_report(name, status):
    warpgauge(
        "check", ROOT / "results/pocl.json", "--expect", ROOT / f"expectations/{name}.txt", status=status
    )
