"""A kernel job builds, checks its arguments and verifies on every OpenCL runtime."""

import pytest

from support import INTEL, OCLGRIND, RUSTICL, require_runtime
from support.jobs import run_job, variant, write_job


@pytest.mark.parametrize("runtime", [INTEL, RUSTICL, OCLGRIND], ids=["intel", "rusticl", "oclgrind"])
def test_right_and_wrong_variants_are_told_apart(runtime, tmp_path):
    require_runtime(runtime)
    variants = [
        variant("first"),
        variant("chunked", upload=["in"], download=["out"], chunks=2),
        variant("wrong", "off_at", {"int": 9}, {"float": 1}),
        variant("mistyped", "off_at", {"int": 9}, {"int": 1}),
        variant("broken", options="-Dtwice=("),
    ]
    effort = "tiny" if runtime is OCLGRIND else "quick"
    report = run_job(write_job(tmp_path, variants), "--samples", 2, effort=effort, status=4, env=runtime)
    assert report.samples("first") and report.samples("chunked")
    report.assert_lost("wrong", "wrong_output", "index 9,")
    report.assert_lost("mistyped", "error", "argument 4 is the int 1")
    report.assert_lost("broken", "error", "k.cl does not build")
    assert "k.cl:2:" in report.stderr or runtime is OCLGRIND  # Its messages ignore #line.
