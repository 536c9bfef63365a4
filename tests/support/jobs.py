"""Writes kernel jobs, and runs them."""

import json

from . import Report, warpgauge
from .reports import finding

COUNT = 4096
SOURCE = """#define ITEM get_global_id(0)
kernel void twice(global float *out, global const float *in) { out[ITEM] = 2 * in[ITEM]; }
kernel void added(global float *out, global const float *in) { out[ITEM] = in[ITEM] + in[ITEM]; }
kernel void off_at(global float *out, global const float *in, int index, float error) {
    out[ITEM] = 2 * in[ITEM] + (ITEM == index ? error : 0);
}
"""


def variant(name, kernel="twice", *more_args, count=COUNT, **keys):
    return {
        "name": name,
        "kernel": kernel,
        "global": [count],
        "local": [64],
        "args": ["out", "in", *more_args],
        **keys,
    }


def buffers(count=COUNT, type="float", **out):
    return {
        "in": {"type": type, "count": count, "fill": "random"},
        "out": {"type": type, "count": count, "fill": "zero", "output": True, **out},
    }


def write_job(folder, variants, source="", **keys):
    (folder / "k.cl").write_text(SOURCE + source, encoding="utf-8")
    job = {"name": "job", "source": "k.cl", "buffers": buffers(), "variants": variants, **keys}
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    return folder / "job.json"


class JobReport(Report):
    def variant(self, name):
        (found,) = [variant for variant in self["job"]["variants"] if variant["name"] == name]
        return found

    def statuses(self):
        return {variant["name"]: variant["status"] for variant in self["job"]["variants"]}

    def samples(self, name):
        timed = [point for series in self.probe("kernel")["series"] for point in series["points"]]
        return [sample for point in timed if point["id"] == name for sample in point["samples_ns"]]

    def notices(self):
        return " ".join(notice["text"] for notice in self["notices"])

    def assert_lost(self, name, status, *phrases):
        """The variant has no figure, and its reason is in the report and on the screen."""
        variant = self.variant(name)
        assert variant["status"] == status, variant
        assert all(phrase in variant["reason"] for phrase in phrases), variant["reason"]
        for figure in ("time", "speedup", "bandwidth", "flops"):
            assert self.value(f"kernel.{name}.{figure}") == "undetermined"
        assert not self.samples(name)
        assert status == "skipped" or variant["reason"] in self.stderr


def run_job(path, *words, effort="tiny", counts=False, status=0, env=None):
    options = ["--effort", effort, "--output", "-", "--quiet", *([] if counts else ["--no-counts"])]
    done = warpgauge("kernel", path, *options, *words, status=status, env=env)
    report = JobReport(json.loads(done.stdout))
    report.stderr = done.stderr
    return report


def device_report(folder, values, env=None, **device):
    """A report of the device at hand, with made-up findings."""
    words = ("run", "prediction", "--effort", "tiny", "--output", "-", "--quiet")
    report = Report(json.loads(warpgauge(*words, env=env).stdout))
    report.update(findings=[finding(id, value) for id, value in values.items()], claims=[], probes=[])
    report["run"].update(effort="standard", disturbed=False)
    report["device"].update(device)
    return report.save(folder / "device.json")
