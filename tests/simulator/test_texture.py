"""The texture probe recovers the planted cache in any layout, and sees what tiling does to a column."""

import pytest
from pytest import approx

from support.simulator import KIB, simulate


def rates(report, series):
    return {point["id"]: point["y"] for point in report.points("texture", series)}


@pytest.mark.parametrize("size, rows", [(4 * KIB, 1), (8 * KIB, 2), (4 * KIB, 4)])
def test_the_planted_cache_is_recovered(size, rows):
    report = simulate("texture", line=64, texture_cache=size, texture_tile_rows=rows, texture_latency=70)
    assert report.value("texture.cache_bytes") == size
    assert report.value("texture.hit_cycles") == approx(70, rel=0.05)
    assert report.value("texture.miss_cycles") == approx(500, rel=0.05)
    assert report.verdict("texture-latency") == "agrees"


def test_only_a_tiled_image_makes_columns_cheap():
    for cache, least, most in [(16 * KIB, 3, 5), (0, 0.9, 1.1)]:
        report = simulate("texture", segment=64, caches=(16 * KIB, 64 * KIB), texture_cache=cache,
                          saturated=True, rates=(4, 1000, 1000))
        assert least < rates(report, "image")["columns"] / rates(report, "buffer")["columns"] < most
        assert rates(report, "buffer")["rows"] > 4 * rates(report, "buffer")["columns"]
        assert report.verdict("texture-cache") == ("agrees" if cache else "differs")


def test_code_pays_for_each_texel_and_the_sampler_does_not():
    report = simulate("texture", line=64)
    assert report.verdict("texture-filter") == "agrees", report.claim("texture-filter")
    assert report.value("texture.filter_speedup") == approx(4, rel=0.3)
