"""The fleet view finds what was planted, and nothing else."""

import csv
import io
import random
from xml.etree import ElementTree

from support import warpgauge
from synthetic import report

READ = "bandwidth.global_read"


def node(index, name="Invented GPU", **more):
    """With 1% of noise, and without the curves, which the fleet view does not read."""
    made = report(name, seed=index, **{"host": f"node{index}", **more})
    for probe in made["probes"]:
        probe["series"] = []
    return made


def scale(made, name, factor):
    found = made.finding(name)
    found.update({key: found[key] * factor for key in ("value", "low", "high")})


def outliers(paths):
    text = warpgauge("render", *paths, "--format", "csv", "--show", "fleet").stdout
    return {(row["host"], row["about"]): row["difference"] for row in csv.DictReader(io.StringIO(text))}


def test_planted_outliers_among_1000_reports(saved):
    nodes = [node(i) for i in range(900)] + [node(i, "Slower model", speed=0.5) for i in range(900, 1000)]
    throttled = range(100, 160)  # Enough to drag a mean and a standard deviation along.
    for i in throttled:
        scale(nodes[i], READ, 0.5)
    scale(nodes[3], READ, 0.88)
    scale(nodes[950], READ, 2)  # Typical of the other model.
    scale(nodes[4], "latency.memory_cycles", 1.3)
    scale(nodes[5], "banks.count", 2)
    nodes[6].probe("overlap").update(status="crashed", reason="signal 11")
    nodes[7]["device"]["driver"] = "0.9"
    nodes[8]["device"]["compute_units"] = 114
    nodes[9].finding(READ).update(state="undetermined", value=None, low=None, high=None)
    nodes[10].finding(READ).update(value=2e12, low=1e12, high=3e12)  # Noisy, not slow.
    paths = saved(*nodes)
    found = outliers(paths)
    assert set(found) == {(f"node{i}", READ) for i in [*throttled, 3, 950]} | {
        ("node4", "latency.memory_cycles"), ("node5", "banks.count"), ("node6", "overlap"),
        ("node7", "driver"), ("node8", "compute units")}
    assert found["node3", READ].endswith("lower, worse") and found["node950", READ].endswith("higher, better")
    assert found["node4", "latency.memory_cycles"].endswith("higher, worse")
    assert found["node5", "banks.count"] == "64 banks, not 32 banks"
    text = warpgauge("render", *paths).stdout
    assert "Invented GPU: 900 reports, of which 66 stand out." in text
    assert "Slower model: 100 reports, of which 1 stands out." in text


def test_a_missing_effect_is_set_against_the_median_in_any_order(saved):
    nodes = [node(i) for i in range(6)]
    for made, rate in zip(nodes, (1.0e12, 1.4e12, 1.2e12, 1.1e12, 1.3e12)):
        made.finding(READ).update(value=rate, low=rate, high=rate)
    nodes[5].finding(READ).update(state="absent", value=None, low=None, high=None)
    paths = saved(*nodes)
    for order in paths, paths[::-1]:
        assert outliers(order)["node5", READ] in ("absent, not 1.2 TB/s", "absent, not 1.20 TB/s")


def test_small_healthy_fleets_raise_no_alarm(saved):
    assert outliers(saved(*(node(i, f"Model {i // 5}") for i in range(200)))) == {}


def test_eight_noisy_nodes_show_only_the_slow_one(saved):
    noise = random.Random(1)
    nodes = [node(i, f"Model {i // 8}") for i in range(400)]
    for made in nodes:
        scale(made, READ, noise.gauss(1, 0.03))
    slow = range(0, 400, 8)
    for i in slow:
        scale(nodes[i], READ, 0.25)
    assert set(outliers(saved(*nodes))) == {(f"node{i}", READ) for i in slow}


def test_too_few_reports_are_not_judged(saved):
    paths = saved(node(0), node(1), node(2), node(3, speed=0.1))
    assert "Fleet" not in warpgauge("render", *paths).stdout
    assert "4 reports, too few to judge" in warpgauge("render", *paths, "--show", "fleet").stdout


def test_a_node_is_named_by_host_or_else_by_file(saved):
    paths = saved(node(0), node(1), node(2), node(3), node(4, host="node0"), node(5, speed=0.5),
                  node(6, speed=0.5, host=None))
    suite = ElementTree.fromstring(warpgauge("render", *paths, "--format", "junit").stdout)[-1]
    assert suite[0].get("name") == f"node0 ({paths[0]})"
    assert [case.get("name") for case in suite if case.find("failure") is not None] == [
        "node5",
        str(paths[6]),
    ]
