"""A dependency that points the wrong way fails the build."""

import subprocess

import pytest


def build(tree, target):
    command = ["cmake", "--build", tree / "build", "--target", target]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


@pytest.mark.parametrize(
    "folder, source, named",
    [
        ("host/probe", '#include "host/run/harness.h"', "host/run/harness.h"),
        ("host/probe", "#include <host/run/harness.h>", "host/run/harness.h"),
        ("host/probe", '#include "host/probe/../run/harness.h"', "run/harness.h"),
        ("host/probe", "#include <unistd.h>", "unistd.h"),
        ("host/os", "#include <CL/cl.h>", "CL/cl.h"),
        ("host/probe", "void harness_run(void);\nvoid (*planted)(void) = harness_run;", "harness_run"),
    ],
)
def test_a_planted_dependency_fails_the_build(tree, folder, source, named):
    planted = tree / folder / "planted.c"
    planted.write_text(f"{source}\n", encoding="utf-8")
    broken = build(tree, "link_probe")
    planted.unlink()
    assert broken.returncode != 0 and named in broken.stdout and "planted.c" in broken.stdout
    assert build(tree, "link_probe").returncode == 0
