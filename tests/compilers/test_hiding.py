"""The hiding probe's loads fly together, its arithmetic is all there, and a chosen width is obeyed."""

import pytest

from support.compilers import TARGETS, compile_kernel, compile_source, on, probe_source


@on(TARGETS)
def test_all_of_a_threads_loads_are_issued_before_it_waits(target):
    for walks in (1, 4, 8):
        loop = compile_kernel(target, "hiding", f"loads_{walks}").loop_with("global_load")
        assert loop.widths("global_load") == {4: walks}, str(loop)
        texts = [each.text for each in loop.instructions]
        last_load = texts.index(loop.of("global_load")[-1].text)
        assert not any("79b1" in text.lower() or "61c8864f" in text for text in texts[:last_load]), str(loop)
        assert not any("vmcnt" in text for text in texts[:last_load]), str(loop)


@on(TARGETS)
def test_each_load_is_followed_by_its_arithmetic(target):
    for operations in (16, 64, 256):
        loop = compile_kernel(target, "hiding", f"compute_{operations}").loop_with("global_load")
        assert (loop.count("global_load"), loop.count("fma")) == (1, operations), str(loop)
        assert loop.order("global_load", "fma")[0] == "global_load", str(loop)


@pytest.mark.parametrize("width", [8, 32])
def test_intel_compiles_the_width_that_is_asked_for(width):
    kernels = compile_source("intel", probe_source("hiding"), f"-DWIDTH={width}")
    assert kernels["compute_64"].simd_width == width
