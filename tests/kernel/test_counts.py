"""The simulated counts of patterns with known answers are right, and on the right lines."""

import pytest

from support import OCLGRIND, require_runtime, warpgauge
from support.jobs import SOURCE, device_report, run_job, variant, write_job
from support.schema import validate

require_runtime(OCLGRIND)

HELPERS = """inline float load(global const float *in, int index) { return in[index]; } // helper
"""
# Two work-groups of 64 are four warps. Each kernel's marked line has one operation to look at.
PATTERNS = {
    "strided": ("x = in[2 * item]; // here", "global_load", {"transactions": 32, "min_transactions": 16}),
    "misaligned": ("x = in[item + 1]; // here", "global_load", {"transactions": 20, "min_transactions": 16}),
    "one_word": ("x = in[5]; // here", "global_load", {"transactions": 4, "min_transactions": 4}),
    "vector": (
        "x = length(vload4(item, in)); // here",
        "global_load",
        {"requests": 4, "transactions": 64, "min_transactions": 64},
    ),
    "component": (
        "x = ((global const float4 *)in)[item].y; // here",
        "global_load",
        {"transactions": 64, "min_transactions": 16},
    ),
    "two_way": ("tile[2 * item] = 1; // here", "local_store", {"bank_conflicts": 4}),
    "broadcast": ("x = tile[item / 16 * 33]; // here", "local_load", {"bank_conflicts": 0}),
    "two_words_one_bank": ("x = tile[item / 16 * 32]; // here", "local_load", {"bank_conflicts": 4}),
    "wide": ("x = length(vload4(item, tile)); // here", "local_load", {"bank_conflicts": 0}),
    "atomic": ("atomic_inc((local int *)tile); // here", "local_atomic", {"bank_conflicts": 4 * 31}),
    "by_warp": ("if (item < 32) // here\n x = 1;", "branch", {"requests": 4, "divergent_branches": 0}),
    "by_lane": ("if (item % 2) // here\n x = 1;", "branch", {"requests": 4, "divergent_branches": 4}),
    # Lanes leave after 0 to 3 passes, so the test splits three times in four.
    "loop": (
        "for (int i = 0; i < item % 4; i++) // here\n x += 1;",
        "branch",
        {"requests": 16, "divergent_branches": 12},
    ),
    # Each lane loads once, but a quarter of them in each pass.
    "turns": (
        "for (int i = 0; i < 4; i++)\n if (i == item % 4)\n x = in[item]; // here",
        "global_load",
        {"requests": 16, "transactions": 64, "min_transactions": 16},
    ),
    "reconverged": (
        "if (item % 2) x = 1; else x = 2;\n x += in[item]; // here",
        "global_load",
        {"requests": 4, "transactions": 16},
    ),
    "switch": (
        "switch (item % 3) { case 0: x = 1; break; case 1: x = 2; break; }\n x += in[item]; // here",
        "global_load",
        {"requests": 4},
    ),
    "early_return": (
        "if (item % 2) { if (item == 5) return; }\n x = in[item]; // here",
        "global_load",
        {"requests": 4, "transactions": 16},
    ),
    # A lane that skips the rest of a pass does not run ahead into the next.
    "waits": (
        "int i = 0; while (i++ < 4) {\n x += in[item]; // here\n if (item % 2) continue; x += 1; }",
        "global_load",
        {"requests": 16, "transactions": 64},
    ),
    # The two calls are separate requests, although the lanes that skip the first reach the same line.
    "calls": (
        "if (item % 2) x = load(in, item);\n x += load(in, item);",
        "global_load",
        {"requests": 8, "transactions": 32, "min_transactions": 24},
    ),
}


def kernel(name, body):
    return f"""kernel void {name}_(global float *out, global const float *in) {{
        local float tile[256]; int item = get_local_id(0); float x = 0;
        {body.replace("// here", f"// {name}")}
        out[ITEM] = x == -5;
    }}
    """


def counted(folder, names, *words, **options):
    source = HELPERS.replace("helper", "calls") + "".join(kernel(name, PATTERNS[name][0]) for name in names)
    job = write_job(folder, [variant(name, f"{name}_") for name in names], source)
    report = run_job(job, *words, counts=True, **options)
    report.lines = (SOURCE + source).splitlines()
    return report


def marked_count(report, name):
    (number,) = [number for number, line in enumerate(report.lines, 1) if line.endswith(f"// {name}")]
    (count,) = [
        count
        for count in report.variant(name)["simulated_counts"]
        if (count["file"], count["line"], count["operation"]) == ("k.cl", number, PATTERNS[name][1])
    ]
    assert count["text"] == report.lines[number - 1].strip()
    return count


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return counted(tmp_path_factory.mktemp("job"), PATTERNS)


@pytest.mark.parametrize("name", PATTERNS)
def test_a_pattern_is_counted(report, name):
    assert PATTERNS[name][2].items() <= marked_count(report, name).items()


def test_the_counts_are_marked_as_simulated_and_their_model_as_assumed(report, tmp_path):
    validate(report)
    for name in ("text", "markdown", "html", "latex"):
        text = warpgauge(
            "render", report.save(tmp_path / "r.json"), "--show", "counts", "--format", name
        ).stdout
        assert "Simulated with Oclgrind" in text and "32 lanes (assumed)" in " ".join(text.split())


def test_the_measured_width_banks_and_transaction_are_used(tmp_path):
    measured = {"divergence.warp_width": 64, "banks.count": 16, "coalescing.transaction_bytes": 128}
    report = counted(
        tmp_path, ["by_warp", "two_way", "strided"], "--against", device_report(tmp_path, measured)
    )
    assert marked_count(report, "by_warp")["divergent_branches"] == 2
    assert marked_count(report, "two_way")["bank_conflicts"] == 2 * (8 - 4)
    assert marked_count(report, "strided")["transactions"] == 2 * 4
    text = warpgauge(
        "render", report.save(tmp_path / "r.json"), "--show", "counts", "--format", "markdown"
    ).stdout
    assert "64 lanes (measured), 16 banks (measured) and transactions of 128 B (measured)" in text


@pytest.mark.parametrize(
    "body, keys, cause",
    [
        ("x = in[item + 6000];", {}, "in Oclgrind: Invalid read"),
        (
            "event_t e = async_work_group_copy(tile, in, 64, 0); wait_group_events(1, &e);",
            {},
            "asynchronous copy",
        ),
        ("", {"local": None}, "leaves the work-group size"),
    ],
)
def test_counts_that_would_be_wrong_are_withheld_and_the_times_kept(tmp_path, body, keys, cause):
    job = write_job(tmp_path, [variant("only", "only_", **keys)], kernel("only", body))
    report = run_job(job, counts=True)
    assert cause in report.variant("only")["counts_reason"] and "simulated_counts" not in report.variant(
        "only"
    )
    assert report.samples("only") and report.stderr == ""


def test_without_oclgrind_everything_else_works(tmp_path):
    report = counted(tmp_path, ["strided"], env={"WARPGAUGE_OCLGRIND": tmp_path / "nowhere.so"})
    assert report.variant("strided")["counts_reason"] == "Oclgrind is not installed" and report.samples(
        "strided"
    )
