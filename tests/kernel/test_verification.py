"""A variant gets figures only if its output is right, and every launch starts from the same input."""

import struct

import pytest

from support import warpgauge
from support.jobs import COUNT, buffers, run_job, variant, write_job


def off_at(name, index, error, **keys):
    return variant(name, "off_at", {"int": index}, {"float": error}, **keys)


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def npy(data, descr="<f4", order=False, version=1):
    header = f"{{'descr': '{descr}', 'fortran_order': {order}, 'shape': (64, 64), }}".ljust(117) + "\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header.encode() + data


def test_one_wrong_element_in_a_million_is_caught(tmp_path):
    count = 1 << 20
    wrong = {f"at{index}": index for index in (0, 777_777, count - 1)}
    variants = [
        variant("first", count=count),
        *(off_at(name, at, 1e-4, count=count) for name, at in wrong.items()),
        variant("right", "added", count=count),
    ]
    report = run_job(write_job(tmp_path, variants, buffers=buffers(count), tolerance=1e-5), status=4)
    for name, index in wrong.items():
        report.assert_lost(name, "wrong_output", f"'out' first differs at index {index},", f"1 of {count}")
    assert report.samples("first") and report.samples("right")
    assert not report.notices().count("confirms")


@pytest.mark.parametrize(
    "scale, tolerance, error, passes",
    [(1, 1e-5, 2e-6, True), (1, 0, 2e-6, False), (1e-9, 1e-5, 1e-12, False), (1e6, 1e-5, 4, True)],
)
def test_the_tolerance_follows_the_magnitude(tmp_path, scale, tolerance, error, passes):
    scaled = buffers()
    scaled["in"]["range"] = [scale / 2, scale]
    job = write_job(
        tmp_path, [variant("first"), off_at("other", 5, error)], buffers=scaled, tolerance=tolerance
    )
    assert run_job(job, status=0 if passes else 4).statuses()["other"] == ("ok" if passes else "wrong_output")


def test_neither_a_nan_nor_another_variants_output_passes(tmp_path):
    source = """
        kernel void not_a_number(global float *out, global float *in) { off_at(out, in, 9, NAN); }
        kernel void idle(global float *out, global float *in) {}
        kernel void overrun(global float *out, global float *in) { twice(out, in); out[4098] = 1; }"""
    variants = [variant("first"), *(variant(name, name) for name in ("not_a_number", "idle", "overrun"))]
    report = run_job(write_job(tmp_path, variants, source, tolerance=0.1), status=4)
    report.assert_lost("not_a_number", "wrong_output", "index 9, which is nan")
    report.assert_lost("idle", "wrong_output", "index 0, which is 0")
    report.assert_lost("overrun", "wrong_output", "index 4098 of buffer 'out', which has only 4096")


def test_integers_must_be_equal_whatever_the_tolerance(tmp_path):
    source = """kernel void copy(global long *out, global long *in, long add) {
                    out[ITEM] = (in[ITEM] | 1L << 62) + (ITEM == 3 ? add : 0); }"""
    variants = [variant("first", "copy", {"long": 0}), variant("other", "copy", {"long": -1})]
    report = run_job(
        write_job(tmp_path, variants, source, buffers=buffers(type="long"), tolerance=1), status=4
    )
    report.assert_lost("other", "wrong_output", "index 3,")


@pytest.mark.parametrize("wrap", [bytes, npy, lambda data: npy(data, version=2)], ids=["raw", "npy", "npy2"])
def test_files_give_the_input_and_judge_the_first_variant_too(tmp_path, wrap):
    (tmp_path / "in").write_bytes(wrap(floats(range(COUNT))))
    (tmp_path / "out").write_bytes(wrap(floats(range(0, 2 * COUNT, 2))))
    files = buffers(expected="out")
    files["in"] = {"type": "float", "count": COUNT, "file": "in"}
    report = run_job(write_job(tmp_path, [off_at("first", 10, 1), variant("right")], buffers=files), status=4)
    report.assert_lost(
        "first", "wrong_output", "index 10, which is 21 where the file of expected values has 20"
    )
    assert report.samples("right") and report.value("kernel.right.speedup") == "undetermined"
    assert "confirms" not in report.notices()


@pytest.mark.parametrize(
    "contents, cause",
    [
        (b"1 2 3\n", "6 bytes of data, but 4096 elements of type float take 16384"),
        (npy(bytes(4 * COUNT), "<i4"), "needs 'descr': '<f4'"),
        (npy(bytes(4 * COUNT), ">f4"), "needs 'descr'"),
        (npy(bytes(4 * COUNT), order=True), "Fortran order"),
        (b"\x93NUMPY", "cut short"),
        (None, "cannot read"),
    ],
    ids=["text", "integers", "big-endian", "fortran", "cut", "missing"],
)
def test_a_file_that_does_not_suit_its_buffer_is_refused(tmp_path, contents, cause):
    if contents:
        (tmp_path / "out").write_bytes(contents)
    job = write_job(tmp_path, [variant("first")], buffers=buffers(expected="out"))
    told = warpgauge("kernel", job, status=2).stderr
    assert "buffer 'out'" in told and cause in told


# Each is right only from the first contents, where `out` is 0 and `in` is its index.
IN_PLACE = {
    "accumulates": ("out[ITEM] += 2 * in[ITEM];", False),
    "consumes its input": ("out[ITEM] = 2 * in[ITEM]; in[ITEM] = -1;", True),
    "overwrites": ("out[ITEM] = 2 * in[ITEM];", True),
    "skips what is done": ("if (out[ITEM] == 0) out[ITEM] = 2 * in[ITEM];", False),
    "takes a maximum": ("out[ITEM] = max(out[ITEM], 2 * in[ITEM]);", False),
    "takes a minimum": ("out[ITEM] = out[ITEM] < 0 ? out[ITEM] : 2 * in[ITEM];", False),
    "counts in one element": ("if (ITEM == 77) out[77] += 154; else out[ITEM] = 2 * in[ITEM];", False),
}


def test_what_a_kernel_reads_again_is_restored_before_every_launch(tmp_path):
    source = "".join(
        f"kernel void k{number}(global int *out, global int *in) {{ {body} }}\n"
        for number, (body, _) in enumerate(IN_PLACE.values())
    )
    (tmp_path / "out").write_bytes(struct.pack(f"<{COUNT}i", *range(0, 2 * COUNT, 2)))
    indexed = buffers(type="int", expected="out")
    indexed["in"]["fill"] = "index"
    variants = [variant(name, f"k{number}") for number, name in enumerate(IN_PLACE)]
    report = run_job(write_job(tmp_path, variants, source, buffers=indexed), "--samples", 3, effort="quick")
    for name, (_, overwrites) in IN_PLACE.items():
        assert len(report.samples(name)) == 3
        assert report.variant(name).get("overwrites_outputs", False) == overwrites, name


def test_not_even_an_untimed_launch_sees_another_variants_output(tmp_path):
    source = """kernel void wary(global float *out, global float *in) {
                    if (out[ITEM] > 0 && out[ITEM] < 1) out[1L << 44] = 1;
                    out[ITEM] += 2 * in[ITEM]; }"""
    job = write_job(tmp_path, [variant("first"), variant("wary", "wary")], source)
    report = run_job(job, "--samples", 4, effort="quick")
    assert report.variant("first")["overwrites_outputs"] and len(report.samples("wary")) == 4


def test_no_value_is_planted_where_work_items_signal_to_one_another(tmp_path):
    source = """kernel void ticketed(global int *out, global int *in) {
                    int ticket = atomic_inc(out); in[ticket < 4096 ? ticket : 1L << 44] = 7; }"""
    counter = {
        "in": {"type": "int", "count": COUNT, "output": True},
        "out": {"type": "int", "count": 1, "output": True},
    }
    job = write_job(tmp_path, [variant("only", "ticketed")], source, buffers=counter)
    assert run_job(job, "--samples", 2, effort="quick").statuses() == {"only": "ok"}


def test_random_input_follows_the_seed_and_its_range(tmp_path):
    ranged = buffers(type="int", expected="out")
    ranged["in"]["range"] = [1000, 1000000]
    (tmp_path / "out").write_bytes(bytes(4 * COUNT))
    source = "kernel void copy(global int *out, global int *in) { out[ITEM] = in[ITEM]; }"
    job = write_job(tmp_path, [variant("only", "copy")], source, buffers=ranged)
    reasons = [run_job(job, "--seed", seed, status=4).variant("only")["reason"] for seed in (1, 1, 2)]
    assert reasons[0] == reasons[1] != reasons[2]
    assert all(1000 <= int(reason.split("which is ")[1].split()[0]) <= 1000000 for reason in reasons)


def test_an_output_that_nothing_confirms_gets_a_notice(tmp_path):
    source = "kernel void idle(global float *out, global float *in) {}"
    assert "confirms the output of 'only'" in run_job(write_job(tmp_path, [variant("only")])).notices()
    idle = write_job(tmp_path, [variant("a", "idle"), variant("b", "idle")], source)
    assert "changes no output buffer" in run_job(idle).notices()
    nans = write_job(
        tmp_path,
        [variant("a", "root"), variant("b", "root")],
        "kernel void root(global float *out, global float *in) { out[ITEM] = sqrt(-1 - in[ITEM]); }",
    )
    assert "NaN in 4096 of their elements" in run_job(nans).notices()


def test_every_buffer_is_compared_if_none_is_marked(tmp_path):
    job = write_job(tmp_path, [variant("first"), off_at("other", 5, 1)], buffers=buffers(output=False))
    run_job(job, status=4).assert_lost("other", "wrong_output", "index 5,", "none is marked")


def test_a_pipelines_chunks_are_put_together_and_verified(tmp_path):
    source = "kernel void by_index(global float *out, global float *in) { out[ITEM] = 2 * ITEM; }"
    moved = {"upload": ["in"], "download": ["out"]}
    indexed = buffers()
    indexed["in"]["fill"] = "index"
    variants = [
        variant("resident"),
        variant("cut", **moved, chunks="N", sweep={"N": [1, 4]}),
        variant("by_index", "by_index", **moved, chunks=4),
        variant("kept", upload=["in"], chunks=1),
    ]
    report = run_job(write_job(tmp_path, variants, source, buffers=indexed), status=4)
    assert all(report.samples(name) for name in ("resident", "cut-N-1", "cut-N-4", "kept"))
    report.assert_lost("by_index", "wrong_output", "index 1024, which is 0")


def test_a_pipeline_is_checked_for_what_it_does_not_download_and_for_overruns(tmp_path):
    source = "kernel void overrun(global float *out, global float *in) { twice(out, in); out[1024] = 1; }"
    variants = [
        variant("first", upload=["in", "out"]),
        off_at("wrong", 5, 1, upload=["in", "out"]),
        variant("overrun", "overrun", upload=["in"], download=["out"], chunks=4),
    ]
    report = run_job(write_job(tmp_path, variants, source), status=4)
    report.assert_lost("wrong", "wrong_output", "index 5,")
    report.assert_lost("overrun", "wrong_output", "index 1024 of buffer 'out', which has only 1024")
