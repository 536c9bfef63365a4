"""The display hints in the findings' descriptors: the headlines and the memory table of a full report."""

import re

import pytest

from support import ROOT, Report, warpgauge

HEADLINES = [
    "divergence.warp_width",
    "banks.count",
    "bandwidth.global_read",
    "latency.memory_ns",
    "compute.fp32",
    "occupancy.resident_threads",
    "coalescing.transaction_bytes",
    "transfer.to_device",
    "overlap.speedup",
    "latency.l1_bytes",
    "latency.l2_bytes",
    "launch.latency",
]
PAGE_HEADLINES = 6

# Each row has the bandwidth's finding and documented value, then the latency's without its _cycles or _ns.
MEMORIES = {
    "Registers": ("bandwidth.register_read", "8 TB/s", "issue.dependent", "1 cycle"),
    "Local": ("bandwidth.local_read", "1.5 TB/s", "latency.local", "1 to 32 cycles"),
    "Constant": ("bandwidth.constant_read", "200 GB/s", "constant.miss", "400 to 600 cycles"),
    "Texture": ("bandwidth.texture_read", "200 GB/s", "texture.miss", "400 to 600 cycles"),
    "Global": ("bandwidth.global_read", "200 GB/s", "latency.memory", "400 to 600 cycles"),
}


@pytest.fixture
def full():
    """A report of every probe, in which each finding has its id for a title and a value of its own."""
    report = Report.load(ROOT / "tests/replay/reports/simulated-gpu.json")
    for value, finding in enumerate(report["findings"], start=100):
        finding.update(title=finding["id"], state="measured", value=value, low=value, high=value)
    return report


def withhold(report, name):
    report.finding(name).update(state="undetermined", value=None, low=None, high=None)


def test_the_summary_repeats_every_headline_in_order(saved, full):
    summary = warpgauge("render", *saved(full)).stdout.split("\nIn short: ")[1].split("- Claims")[0]
    assert re.findall(r"^  (\w+\.\w+) ", summary, re.MULTILINE) == HEADLINES


@pytest.mark.parametrize("withheld", range(0, len(HEADLINES), PAGE_HEADLINES))
def test_the_first_measured_headlines_head_the_page(saved, full, withheld):
    for name in HEADLINES[:withheld]:
        withhold(full, name)
    header = warpgauge("render", *saved(full), "--format", "html").stdout.split("</header>")[0]
    assert re.findall(r"</b>(.*)</div>", header) == HEADLINES[withheld : withheld + PAGE_HEADLINES]


@pytest.mark.parametrize("unit", ["cycles", "ns"])
def test_each_cell_of_the_memory_table_shows_its_finding(saved, full, unit):
    expected = []
    for row, (read, documented_read, latency, documented_latency) in MEMORIES.items():
        if unit == "ns":
            withhold(full, f"{latency}_cycles")
        time = f"{'at most ' if row == 'Registers' else ''}{full.value(f'{latency}_{unit}')} {unit}"
        expected.append([row, f"{full.value(read)} B/s", documented_read, time, documented_latency])
    words = ["render", *saved(full), "--show", "memory"]
    text = warpgauge(*words).stdout.splitlines()[2:]
    assert [re.split(r"  +", line.strip()) for line in text] == expected
    rows = re.findall(r'<tr><th scope="row".*?</tr>', warpgauge(*words, "--format", "html").stdout, re.DOTALL)
    assert [re.findall(r">([^<\n]+)<", row) for row in rows] == expected
