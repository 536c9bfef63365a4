"""Measures how much verdicts and findings change between consecutive runs.

No run is discarded. The goals are that no verdict both agrees and differs, and that no discrete
finding takes two values; "absent" counts as a value and "undetermined" does not. For the other
findings it gives the spread, and how often one run's 95% interval holds the median of all runs.
That median includes the run itself, which flatters the interval when runs are few.
"""

import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from common import describe_device, fail, failed_probes, load_report, make_parser, open_session, print_table


def gather(reports: list[Any], section: str) -> dict[str, list[Any]]:
    entries = defaultdict(list)
    for report in reports:
        for entry in report[section]:
            entries[entry["id"]].append(entry)
    return entries


def tally(outcomes: list[str]) -> str:
    return ", ".join(f"{outcome} ({count})" for outcome, count in Counter(outcomes).most_common())


def flipped_verdicts(reports: list[Any]) -> dict[str, str]:
    verdicts = {
        name: [claim["verdict"] for claim in claims] for name, claims in gather(reports, "claims").items()
    }
    return {name: tally(seen) for name, seen in verdicts.items() if {"agrees", "differs"} <= set(seen)}


def changed_findings(reports: list[Any], discrete: bool) -> dict[str, str]:
    """Finds discrete findings with two values, or other findings that are both measured and absent."""
    changed = {}
    for name, findings in gather(reports, "findings").items():
        seen = [
            f"{finding['value']:g}" if discrete and finding["state"] == "measured" else finding["state"]
            for finding in findings
            if bool(finding.get("discrete")) == discrete
        ]
        if len(set(seen) - {"undetermined"}) > 1:
            changed[name] = tally(seen)
    return changed


def print_spreads(reports: list[Any]) -> None:
    rows, holding, intervals = [], 0, 0
    for name, findings in gather(reports, "findings").items():
        measured = [each for each in findings if each["state"] == "measured" and not each.get("discrete")]
        values = [each["value"] for each in measured]
        if len(values) < 2 or not (median := statistics.median(values)):
            continue
        held = sum(
            each.get("low", each["value"]) <= median <= each.get("high", each["value"]) for each in measured
        )
        holding, intervals = holding + held, intervals + len(measured)
        spread, deviation = (max(values) - min(values)) / abs(median), statistics.stdev(values) / abs(median)
        rows.append(
            (
                spread,
                [
                    name,
                    f"{median:.4g} {measured[0]['unit']}",
                    f"{spread:.1%}",
                    f"{deviation:.1%}",
                    f"{held} of {len(measured)}",
                ],
            )
        )
    if not rows:
        return
    print_table(
        ["Finding", "Median", "Largest less smallest", "Standard deviation", "Interval holds the median"],
        [row for _, row in sorted(rows, reverse=True)],
    )
    typical, coverage = statistics.median(spread for spread, _ in rows), holding / intervals
    print(f"\nThe median finding's largest and smallest values are {typical:.1%} apart.")
    print(
        f"One run's confidence interval holds the median of all in {holding} of {intervals} cases "
        f"({coverage:.0%})."
    )


def print_changes(title: str, changes: dict[str, str]) -> None:
    print(f"{title}: {len(changes)}", *(f"  {name}: {seen}" for name, seen in changes.items()), sep="\n")


def summarise(reports: list[Any]) -> int:
    kinds = {f"{describe_device(report)}; effort {report['run']['effort']}" for report in reports}
    if len(reports) < 2:
        fail("steadiness needs at least two runs")
    if len(kinds) > 1:
        fail("the reports are of different devices or efforts:\n  " + "\n  ".join(sorted(kinds)))
    print(
        f"{kinds.pop()}; runs: {len(reports)}; claims: {len(gather(reports, 'claims'))}; "
        f"findings: {len(gather(reports, 'findings'))}"
    )
    print_spreads(reports)
    flipped, two_valued, failed = (
        flipped_verdicts(reports),
        changed_findings(reports, True),
        failed_probes(reports),
    )
    print_changes("Verdicts that both agree and differ", flipped)
    print_changes("Discrete findings with two values", two_valued)
    print_changes("Other findings that are both measured and absent", changed_findings(reports, False))
    print("Probes that failed:", ", ".join(failed) or "none")
    missed = bool(flipped or two_valued or failed)
    print(f"The goals are {'MISSED' if missed else 'met'}.")
    return int(missed)


def main() -> int:
    parser = make_parser("steadiness", __doc__, rounds=10)
    parser.add_argument(
        "reports", nargs="*", type=Path, help="reports, or folders of them, to read instead of running"
    )
    parser.add_argument("--effort", default="standard", help="as for run (default: %(default)s)")
    parser.add_argument("--probes", nargs="+", default=[], help="default: all")
    arguments = parser.parse_args()
    if arguments.reports:
        return summarise(
            [
                load_report(path)
                for given in arguments.reports
                for path in (sorted(given.glob("*.json")) if given.is_dir() else [given])
            ]
        )
    if arguments.rounds < 2:
        parser.error("--rounds must be at least 2")
    words = [*arguments.probes, "--effort", arguments.effort]
    with open_session(arguments) as session:
        return summarise(
            [
                session.measure(f"{arguments.effort}-{number}", words)[0]
                for number in range(1, arguments.rounds + 1)
            ]
        )


if __name__ == "__main__":
    sys.exit(main())
