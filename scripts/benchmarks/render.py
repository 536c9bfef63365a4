"""Measures the time and memory of `warpgauge render` on 100 and on 1,000 copies of a full report.

The copies stand for the nodes of a cluster: each has its own host, and findings that differ by about 1%.
The goal is 100 reports in under 2 s and 500 MB, and linear growth.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import Goal, existing_file, fail, judge, load_report, make_plain_parser

FORMATS = ["text", "markdown", "csv", "latex", "pgfplots", "svg", "html", "junit"]
FEW, MANY = 100, 1000
GOAL_SECONDS, GOAL_MEGABYTES = 2, 500
LINEAR = MANY / FEW * 1.3  # This leaves room for the noise in a ratio of two timings.


@dataclass
class Cost:
    seconds: float
    megabytes: float


def write_copies(source: Path, folder: Path) -> list[Path]:
    report = load_report(source)
    findings, probes = report["findings"], json.dumps(report.pop("probes"))
    noise = random.Random(1)
    paths = [folder / f"node{index}.json" for index in range(MANY)]
    for path in paths:
        report["device"]["host"] = path.stem
        report["findings"] = [dict(finding) for finding in findings]
        for finding in report["findings"]:
            factor = 1 if finding.get("discrete") else noise.gauss(1, 0.01)
            finding.update(
                {key: finding[key] * factor for key in ("value", "low", "high") if finding.get(key)}
            )
        path.write_text(f'{json.dumps(report)[:-1]}, "probes": {probes}}}', encoding="utf-8")
    return paths


def render(binary: Path, name: str, paths: list[Path]) -> Cost:
    """The peak memory is never below this script's own, which a child inherits."""
    start = time.perf_counter()
    process = subprocess.Popen([binary, "render", "--format", name, *paths], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        fail(f"render ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def goals(name: str, rounds: list[tuple[Cost, Cost]]) -> list[Goal]:
    at_few, growth = f"{name}, {FEW} reports", f"{name}, {MANY:,} over {FEW}"
    return [
        Goal(f"{at_few}: time", [few.seconds for few, _ in rounds], maximum=GOAL_SECONDS, unit=" s"),
        Goal(f"{at_few}: memory", [few.megabytes for few, _ in rounds], maximum=GOAL_MEGABYTES, unit=" MB"),
        Goal(f"{growth}: time", [many.seconds / few.seconds for few, many in rounds], maximum=LINEAR),
        Goal(f"{growth}: memory", [many.megabytes / few.megabytes for few, many in rounds], maximum=LINEAR),
    ]


def main() -> int:
    parser = make_plain_parser("render", __doc__, rounds=3)
    parser.add_argument("report", type=existing_file, help="a report of a full run")
    parser.add_argument("--format", action="append", choices=FORMATS, help="may be repeated (default: all)")
    arguments = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        paths = write_copies(arguments.report, Path(folder))
        print(f"Each report has {paths[0].stat().st_size / 1e3:.0f} kB.")
        for name in arguments.format or FORMATS:
            rounds = [
                (render(arguments.binary, name, paths[:FEW]), render(arguments.binary, name, paths))
                for _ in range(arguments.rounds)
            ]
            results += goals(name, rounds)
    return judge(results, [])


if __name__ == "__main__":
    sys.exit(main())
