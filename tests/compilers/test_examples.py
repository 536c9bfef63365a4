"""The example jobs keep their effects through the GPU compilers, and a job reads its kernels' registers."""

import json

from support import BUILD, ROOT, require
from support.compilers import AMD, NVIDIA, TARGETS, compile_source, listings, on
from support.jobs import device_report, run_job

LAYER = BUILD / "tests/compilers/libvendor_layer.so"


def source_of(example):
    return (ROOT / "examples" / f"{example}.cl").read_text()


def compiled(target, example, kernel, options=""):
    return compile_source(target, source_of(example), options)[kernel]


@on(AMD + NVIDIA)
def test_the_heavy_stencil_takes_registers_and_the_light_one_does_not(target):
    heavy, light = (compiled(target, "stencil", "stencil", f"-DROWS={rows}") for rows in (64, 4))
    assert heavy.registers > 64 and not heavy.spills and light.registers <= 32


@on(TARGETS)
def test_the_tiles_and_the_sums_stay_in_local_memory(target):
    for example, kernel in [("transpose", "tiled"), ("tile", "row_norms"), ("reduction", "interleaved")]:
        code = compiled(target, example, kernel, "-DPITCH=32")
        assert code.count("local_store") and code.count("local_load") and code.count("barrier"), str(code)


@on(TARGETS)
def test_the_pipelines_arithmetic_stays_in_a_loop(target):
    assert compiled(target, "pipeline", "iterate").loops_with("fma")


def test_nvidias_log_gives_the_occupancy(tmp_path):
    require(LAYER.exists(), "the target vendor_layer")
    (tmp_path / "log").write_text(listings("sm_90-clang", source_of("stencil"), "-DROWS=64")[1])
    env = {"OPENCL_LAYERS": LAYER, "PRETEND_VENDOR": "nvidia", "PRETEND_OUTPUT": tmp_path / "log"}
    job = json.loads((ROOT / "examples/stencil.json").read_text())
    job["variants"][0].update({"global": [4096, 1], "sweep": {"ROWS": [64]}})
    (tmp_path / "job.json").write_text(json.dumps({**job, "source": str(ROOT / "examples/stencil.cl")}))
    limits = {"occupancy.resident_threads": 2048, "occupancy.register_file": 65536}
    report = run_job(tmp_path / "job.json", "--against", device_report(tmp_path, limits, env), env=env)
    heavy = report.variant("stencil-ROWS-64")
    assert heavy["registers"] == compiled("sm_90-clang", "stencil", "stencil", "-DROWS=64").registers
    assert (report.value("kernel.stencil-ROWS-64.occupancy"), heavy["occupancy_limit"]) == (
        1 / 8,
        "registers",
    )
