"""What a kernel job takes from a card's report is what the card's description says."""

import pytest

from description import FOLDER, read_card
from score import run
from support import Report
from support.faults import Faults
from support.jobs import device_report, run_job, variant, write_job


@pytest.mark.parametrize("name", ["h100", "rtx4090", "mi300x", "rx6900xt"])
def test_the_limits_of_a_compute_unit_are_the_cards(name, tmp_path):
    card = read_card(FOLDER / "cards" / f"{name}.ini")
    report = Report(run(card, "occupancy", "banks", "divergence"))
    # A job runs only on a real runtime, so the report takes its name, and it takes the card's size.
    own = Report.load(device_report(tmp_path, {}))["device"]
    names = ("name", "driver_name", "vendor", "platform", "class", "simulated")
    report["device"].update({key: own.get(key) for key in names})
    job = write_job(tmp_path, [variant("only")])
    with Faults(units=report["device"]["compute_units"]) as faults:
        limits = run_job(job, "--against", report.save(tmp_path / "card.json"), env=faults.env)["job"][
            "limits"
        ]
    assert (limits["warp_width"], limits["banks"]) == (card.unit.warp_width, card.local.banks)
    assert (limits["resident_threads"], limits["register_file"]) == (
        card.unit.resident_threads,
        card.unit.registers,
    )
    assert 0.9 * card.local.size <= limits["local_bytes_per_unit"] <= card.local.size
