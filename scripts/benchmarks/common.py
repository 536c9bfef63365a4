"""What the benchmarks share: options, recorded runs of warpgauge and its peers, and tables of goals."""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Optional, Union

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BINARY = Path(os.environ.get("WARPGAUGE_BUILD", ROOT / "build")) / "warpgauge"
TOOLS = Path(os.environ.get("WARPGAUGE_TOOLS", ROOT / ".tools"))

# Each environment exposes one runtime only, so that every program's first device is the same one.
RUNTIMES = {
    "pocl": {"OCL_ICD_VENDORS": "pocl.icd"},
    "intel": {"OCL_ICD_VENDORS": str(TOOLS / "intel/etc/OpenCL/vendors")},
    "rusticl": {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"},
}
CLPEAK_TESTS = {  # Each key is the probe that measures the same thing.
    "bandwidth": "--global-bandwidth",
    "compute": "--compute-sp",
    "transfer": "--transfer-bandwidth",
    "launch": "--kernel-latency",
}
GATE_FAILED, CANNOT_RUN, PROBE_FAILED = 1, 2, 4

Command = Sequence[Union[str, Path]]
Environment = Optional[dict[str, str]]


def fail(message: str) -> NoReturn:
    print(f"benchmark: {message}", file=sys.stderr)
    sys.exit(CANNOT_RUN)


def positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(text)


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).resolve()


def make_plain_parser(name: str, description: Optional[str], rounds: int) -> argparse.ArgumentParser:
    """Makes the argument parser of a benchmark that needs no device."""
    parser = argparse.ArgumentParser(
        prog=f"scripts/benchmark {name}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--rounds", type=positive, default=rounds, help="default: %(default)s")
    parser.add_argument(
        "--binary", type=existing_file, default=str(BINARY), help="default: warpgauge in the build folder"
    )
    return parser


def make_parser(
    name: str, description: Optional[str], rounds: int, runtime: str = "pocl"
) -> argparse.ArgumentParser:
    parser = make_plain_parser(name, description, rounds)
    parser.add_argument(
        "--runtime",
        default=runtime,
        help=f"{', '.join(RUNTIMES)}, or an ICD file such as nvidia.icd (default: %(default)s)",
    )
    parser.add_argument(
        "--folder",
        type=Path,
        help="keeps every run, and reuses those that any benchmark has left there; "
        "empty it after a rebuild (default: a temporary one)",
    )
    return parser


def load_report(path: Path) -> Any:
    try:
        report = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        fail(f"cannot read {path}: {error}")
    if not isinstance(report, dict) or report.get("format") != "warpgauge-report":
        fail(f"{path} is not a warpgauge report")
    return report


def by_id(items: Iterable[Any], wanted: str) -> Any:
    """Returns the entry with this id, or an empty one."""
    return next((item for item in items if item["id"] == wanted), {})


def failed_probes(reports: Iterable[Any]) -> list[str]:
    return sorted(
        {
            f"{probe['id']} ({probe['status']})"
            for report in reports
            for probe in report["probes"]
            if probe["status"] not in ("ok", "skipped")
        }
    )


def describe_device(report: Any) -> str:
    device = report["device"]
    kind = "simulated" if device.get("simulated") else device["class"]
    return f"{device['name']} ({kind}), {device.get('platform')}, driver {device.get('driver')}"


def without_paths(command: Command) -> list[str]:
    return [word for word in command if isinstance(word, str)]


@dataclass
class Run:
    seconds: float
    output: str


@dataclass
class Session:
    """Runs programs on one OpenCL runtime, and records them in a folder."""

    binary: Path
    runtime: str
    folder: Path

    def path(self, name: str) -> Path:
        return self.folder / f"{Path(self.runtime).stem}-{name}"

    def run(self, command: Command, env: Environment = None, statuses: Sequence[int] = (0,)) -> Run:
        if not shutil.which(command[0]):
            fail(f"{command[0]} is not installed")
        selection = RUNTIMES.get(self.runtime, {"OCL_ICD_VENDORS": self.runtime})
        start = time.perf_counter()
        done = subprocess.run(
            command,
            env={**os.environ, **selection, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode not in statuses:
            fail(f"{command[0]} ended with status {done.returncode}:\n{done.stderr or done.stdout}")
        return Run(time.perf_counter() - start, done.stdout)

    def earlier(self, name: str, command: Command) -> Optional[Run]:
        """Returns the run with that name and the same arguments, if the folder holds one."""
        log = self.path(f"{name}.log")
        kept = json.loads(log.read_text(encoding="utf-8")) if log.exists() else {}
        return (
            Run(kept["seconds"], kept["output"]) if kept.get("arguments") == without_paths(command) else None
        )

    def recorded(
        self, name: str, command: Command, env: Environment = None, statuses: Sequence[int] = (0,)
    ) -> Run:
        run = self.earlier(name, command)
        print("reusing" if run else "running", self.path(name).name, file=sys.stderr)
        if not run:
            run = self.run(command, env, statuses)
            log = json.dumps({"arguments": without_paths(command), **vars(run)})
            self.path(f"{name}.log").write_text(log, encoding="utf-8")
        return run

    def run_command(self, name: str, words: Sequence[str]) -> Command:
        return [self.binary, "run", *words, "--device", "0", "--output", self.path(f"{name}.json")]

    def measure(
        self, name: str, words: Sequence[str], env: Environment = None, launcher: Command = ()
    ) -> tuple[Any, float]:
        """Returns the report of `LAUNCHER warpgauge run WORDS`, and the wall time of the whole command."""
        command = [*launcher, *self.run_command(name, words)]
        run = self.recorded(name, command, env, statuses=(0, PROBE_FAILED))
        return load_report(self.path(f"{name}.json")), run.seconds

    def clpeak(self, round_number: int, probes: Iterable[str] = CLPEAK_TESTS) -> Run:
        tests = [test for probe, test in CLPEAK_TESTS.items() if probe in probes]
        return self.recorded(f"clpeak-{round_number}", ["clpeak", "-p", "0", "-d", "0", *tests])

    def compile(self, name: str, *flags: str) -> Path:
        """Builds NAME.c of this folder."""
        program = self.folder / name
        self.run([os.environ.get("CC", "cc"), "-O2", HERE / f"{name}.c", "-o", program, *flags])
        return program


@contextlib.contextmanager
def open_session(arguments: argparse.Namespace) -> Iterator[Session]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            fail(f"cannot use {folder}: {error.strerror}")
        yield Session(arguments.binary, arguments.runtime, folder)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table with aligned columns."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    print()
    for line in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths)), "|")


@dataclass
class Goal:
    """A figure from each round, whose median is held against a bound. A round without one has None."""

    title: str
    figures: Sequence[Optional[float]]
    minimum: Optional[float] = None
    maximum: Optional[float] = None
    unit: str = "x"

    def known(self) -> list[float]:
        return [figure for figure in self.figures if figure is not None]

    def met(self) -> bool:
        if 2 * len(self.known()) <= len(self.figures):
            return False
        median = statistics.median(self.known())
        high_enough = self.minimum is None or median >= self.minimum
        return high_enough and (self.maximum is None or median <= self.maximum)

    def row(self) -> list[str]:
        known = self.known()
        bound = f"at least {self.minimum:g}" if self.minimum is not None else f"at most {self.maximum:g}"
        median = f"{statistics.median(known):.3f}{self.unit}" if known else "not measured"
        span = f"{min(known):.3f} to {max(known):.3f}" if known else ""
        if 0 < len(known) < len(self.figures):
            span += f" ({len(known)} of {len(self.figures)} rounds)"
        return [self.title, median, span, bound + self.unit, "met" if self.met() else "MISSED"]


def judge(goals: Sequence[Goal], reports: Iterable[Any]) -> int:
    """Prints the goals, and returns the exit status. A failed probe saves time, so it counts as a miss."""
    print_table(["Goal", "Median", "Range", "Bound", "Result"], [goal.row() for goal in goals])
    failed = failed_probes(reports)
    if failed:
        print("\nThese figures do not count, because probes failed:", ", ".join(failed))
    return 0 if all(goal.met() for goal in goals) and not failed else 1
