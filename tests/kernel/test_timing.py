"""On clocks whose true times are known, a job gives those times, and the examples show their effects."""

import json

import pytest

from support import ROOT
from support.faults import PACE_NS, Faults
from support.jobs import run_job, variant, write_job
from support.simulator import device_environment

# On the paced clock a launch lasts as long as its second argument says, and restoring `out` takes time too.
PACED = "kernel void paced(global float *out, uint iterations, global float *in) { out[ITEM] += in[ITEM]; }"


@pytest.mark.parametrize("timer, faults", [("events", {}), ("host", {}), ("auto", {"cold": 300_000_000})])
def test_the_time_is_that_of_the_launch_alone(tmp_path, timer, faults):
    paced = variant("paced", "paced", args=["out", {"uint": "N"}, "in"], sweep={"N": [40, 10]})
    with Faults(pace=PACE_NS, **faults) as layer:
        report = run_job(write_job(tmp_path, [paced], PACED), "--timer", timer, effort="quick", env=layer.env)
    # Load on the machine may withhold the findings, but cannot change the points.
    times = [point["y"] for point in report.points("kernel", "time")]
    assert times == pytest.approx([40 * PACE_NS, 10 * PACE_NS], rel=0.01)


# Each example with a launch that a simulator can run.
SMALL = {
    "transpose": {"global": [64, 16], "args": ["out", "in", {"int": 64}]},
    "tile": {"global": [128]},
    "reduction": {"global": [512]},
}


@pytest.mark.parametrize(
    "example, speedups", [("transpose", [1.2, 1.5]), ("tile", [2]), ("reduction", [1.2])]
)
def test_each_variant_of_an_example_is_faster_on_the_simulated_gpu(tmp_path, example, speedups):
    job = json.loads((ROOT / "examples" / f"{example}.json").read_text())
    job["source"] = str(ROOT / "examples" / job["source"])
    job["buffers"] = {name: {**buffer, "count": 4096} for name, buffer in job["buffers"].items()}
    job["variants"] = [{**each, **SMALL[example]} for each in job["variants"]]
    (tmp_path / "job.json").write_text(json.dumps(job))
    report = run_job(tmp_path / "job.json", "--timer", "events", env=device_environment(saturated=True))
    times = [report.value(f"kernel.{name}.time") for name in report.statuses()]
    assert all(slow / fast >= least for slow, fast, least in zip(times, times[1:], speedups))
