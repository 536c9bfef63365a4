"""Measures how often the latency probe finds this CPU's real caches, as lscpu gives them.

A run is right when L1 and L2 are within a factor of 2, the line is exact or undetermined, and no level
is stated that the CPU lacks. A virtual machine has an unknown share of L3, so its size is not compared.
The goal is 9 runs of 10 right, none with an invented level, in under 2 GiB of resident memory.
"""

import json
import resource
import sys
from typing import Any, Optional

from common import Session, by_id, describe_device, fail, make_parser, open_session, print_table

RIGHT_RUNS, OUT_OF = 9, 10
FACTOR = 2
COMPARED_LEVELS = (1, 2)
NAMED_LEVELS = (1, 2, 3, 4)
MAX_RESIDENT_MIB = 2048


def real_caches(session: Session) -> tuple[dict[int, int], int]:
    """Returns the size of one data cache at each level, and the line size of L1, in bytes."""
    listing = session.run(["lscpu", "--json", "--bytes", "--caches=LEVEL,TYPE,ONE-SIZE,COHERENCY-SIZE"])
    caches = [cache for cache in json.loads(listing.output)["caches"] if cache["type"] != "Instruction"]
    sizes = {int(cache["level"]): int(cache["one-size"]) for cache in caches}
    if not all(level in sizes for level in COMPARED_LEVELS):
        fail("lscpu does not give the sizes of L1 and L2")
    return sizes, int(caches[0]["coherency-size"])


def stated(report: Any, name: str) -> Optional[float]:
    finding = by_id(report["findings"], f"latency.{name}")
    return float(finding["value"]) if finding.get("state") == "measured" else None


def faults(report: Any, sizes: dict[int, int], line: int) -> list[str]:
    found = []
    for level in NAMED_LEVELS:
        size = stated(report, f"l{level}_bytes")
        if size and level not in sizes:
            found.append(f"invented L{level}")
        elif level in COMPARED_LEVELS and not size:
            found.append(f"L{level} undetermined")
        elif level in COMPARED_LEVELS and size and not 1 / FACTOR <= size / sizes[level] <= FACTOR:
            found.append(f"wrong L{level}")
    if stated(report, "line_bytes") not in (None, line):
        found.append("wrong line")
    return found


def row(report: Any, seconds: float) -> list[str]:
    def shown(name: str, unit: int = 1) -> str:
        value = stated(report, name)
        return f"{value / unit:.0f}" if value else "-"

    levels = [shown(f"l{level}_bytes", 1024) for level in NAMED_LEVELS]
    return [*levels, shown("line_bytes"), shown("fetch_bytes"), shown("memory_ns"), f"{seconds:.1f}"]


def main() -> int:
    parser = make_parser("caches", __doc__, rounds=OUT_OF)
    parser.add_argument("--effort", default="standard", help="as for run (default: %(default)s)")
    arguments = parser.parse_args()
    rows, all_faults = [], []
    with open_session(arguments) as session:
        sizes, line = real_caches(session)
        for number in range(1, arguments.rounds + 1):
            words = ["latency", "--effort", arguments.effort, "--seed", str(number)]
            report, seconds = session.measure(f"caches-{number}", words)
            if report["device"]["class"] != "cpu":
                fail("lscpu describes the CPU, and this runtime's first device is not one")
            all_faults.append(faults(report, sizes, line))
            rows.append([str(number), *row(report, seconds), ", ".join(all_faults[-1]) or "right"])
    print(f"{describe_device(report)}; effort {arguments.effort}")
    real = [str(sizes[level] // 1024) if level in sizes else "-" for level in NAMED_LEVELS]
    levels = [f"L{level} KiB" for level in NAMED_LEVELS]
    print_table(
        ["Run", *levels, "Line", "Fetch", "Memory ns", "Seconds", "Result"],
        [["lscpu", *real, str(line), "", "", "", ""], *rows],
    )
    right = all_faults.count([])
    invented = sum(any(fault.startswith("invented") for fault in each) for each in all_faults)
    resident_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"\n{right} of {len(rows)} right, {invented} with an invented level.")
    print(f"The largest process of the runs made now held {resident_mib:.0f} MiB.")
    met = right * OUT_OF >= RIGHT_RUNS * len(rows) and invented == 0 and resident_mib < MAX_RESIDENT_MIB
    print(f"The goal is {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
