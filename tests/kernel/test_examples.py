"""The examples run from an installed copy, and their counts show what their descriptions say."""

import json
import re
import subprocess

import pytest

from support import BUILD, OCLGRIND, ROOT, environment, require_runtime
from support.jobs import JobReport, run_job

require_runtime(OCLGRIND)

# Each variant's lines that waste something, with the transactions, conflicts or divergence per request.
WASTE = {
    "transpose": {
        "naive": {"out[x * n + top + row] = value;": 32},
        "tiled": {"float value = tile[lane][row];": 31},
        "padded": {},
    },
    "tile": {"tile-PITCH-32": {"float value = tile[item * PITCH + column];": 31}, "tile-PITCH-33": {}},
    "reduction": {
        "interleaved": {"if ((item & (2 * stride - 1)) == 0)": 47 / 64, "if (item == 0)": 1 / 8},
        "contiguous": {"if (item < stride)": 5 / 64, "if (item == 0)": 1 / 8},
    },
    "stencil": {"stencil-ROWS-64": {}, "stencil-ROWS-4": {}},
    "pipeline": {"whole": {}, "chunked": {}},
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True, capture_output=True)
    return folder


def waste_of(count):
    if count.get("transactions", 0) > count.get("min_transactions", 0):
        return count["transactions"] / count["requests"]
    return count.get("bank_conflicts", count.get("divergent_branches", 0)) / count["requests"]


@pytest.mark.parametrize("job", sorted((ROOT / "examples").glob("*.json")), ids=lambda path: path.stem)
def test_an_installed_example_runs_and_wastes_what_it_says(prefix, job, tmp_path):
    installed = prefix / "share/warpgauge/examples" / job.name
    words = ["kernel", installed, "--effort", "tiny", "--deadline", "300", "--output", "r.json"]
    done = subprocess.run(
        [prefix / "bin/warpgauge", *words],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0 and (tmp_path / "r.html").exists(), done.stderr
    report = JobReport.load(tmp_path / "r.json")
    assert list(report.statuses()) == list(WASTE[job.stem]) and "Variant '" not in report.notices()
    source = job.with_suffix(".cl").read_text().splitlines()
    for name, waste in WASTE[job.stem].items():
        counts = [count for count in report.variant(name)["simulated_counts"] if waste_of(count)]
        assert {source[count["line"] - 1].strip(): waste_of(count) for count in counts} == waste
        assert report.samples(name)


def test_the_manuals_job_runs_and_its_counts_name_the_right_lines(tmp_path):
    manual = (ROOT / "docs/kernels.md").read_text(encoding="utf-8")
    job = json.loads(re.search(r"```json\n(.*?)```", manual, re.S)[1])
    (tmp_path / "job.json").write_text(json.dumps({**job, "source": str(ROOT / "examples/transpose.cl")}))
    assert list(run_job(tmp_path / "job.json").statuses()) == ["naive", "tiled-PITCH-32", "tiled-PITCH-33"]
    source = (ROOT / "examples/transpose.cl").read_text().splitlines()
    quoted = re.findall(r"transpose\.cl:(\d+) .*  (\S.*;)$", manual, re.M)
    assert len(quoted) == 2 and all(source[int(number) - 1].strip() == text for number, text in quoted)
