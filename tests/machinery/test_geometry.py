import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdcore import Bearing, GearTrain, InputError
from fdcore.machinery.bearings import CATALOGUE, as_bearing
from fdcore.machinery.gears import as_gears

bearings = st.builds(
    Bearing, st.integers(3, 12), st.floats(1e-6, 10), st.floats(40, 1e4), st.floats(0, 90)
)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("6205", {"inner": 5.4152, "outer": 3.5848, "ball": 4.7135, "cage": 0.39828}),
        ("6203", {"inner": 4.9469, "outer": 3.0530, "ball": 3.9874, "cage": 0.3817}),
    ],
)
def test_orders_are_those_that_cwru_publishes(name, published):
    assert CATALOGUE[name].orders == pytest.approx(published, rel=3e-4)


def test_a_contact_angle_gives_the_frequencies_known_from_the_ims_rig():
    found = CATALOGUE["ZA-2115"].frequencies(2000)
    assert (found["outer"], found["inner"]) == pytest.approx((236.4, 296.9), abs=0.1)


@given(bearings)
def test_each_element_passes_one_race_or_the_other(bearing):
    orders = bearing.orders
    assert orders["inner"] + orders["outer"] == pytest.approx(bearing.n_elements)
    assert orders["outer"] == pytest.approx(bearing.n_elements * orders["cage"])


@given(bearings | st.sampled_from(list(CATALOGUE.values())))
def test_a_bearing_reads_back_from_its_text(bearing):
    assert as_bearing(bearing.text) == bearing


@pytest.mark.parametrize(
    "text", ["SKF 6205", "6205-2RS", "6205-2RS JEM SKF", "6205ZZ", "nsk 6205ddu", "6205-2Z/C3"]
)
def test_makers_and_seals_do_not_change_a_bearing(text):
    assert as_bearing(text) == CATALOGUE["6205"]


@pytest.mark.parametrize("name", CATALOGUE)
@pytest.mark.parametrize("strikes", [1, 2])
def test_a_datasheets_rounded_orders_stand_for_the_geometry(name, strikes):
    true = CATALOGUE[name].orders
    spin = strikes * true["ball"] / 2
    races = f"BPFI: {true['inner']:.2f}, BPFO: {true['outer']:.2f}"
    bearing = as_bearing(f"{races}; BSF {spin:.2f} ftf={true['cage']:.2f}")
    assert bearing.orders == pytest.approx(true, rel=0.008)
    assert bearing.text.startswith(f"BPFO={round(true['outer'], 2)} ")
    assert as_bearing(bearing.text) == bearing


def test_orders_that_fit_no_formula_are_taken_as_given():
    bearing = as_bearing("BPFO=10.24 BPFI=13.04 BSF=4.73 FTF=0.6")
    assert bearing.orders == {"inner": 13.04, "outer": 10.24, "ball": 4.73, "cage": 0.6}
    assert as_bearing(bearing.text) == bearing


def test_spellings_and_number_types_give_one_bearing():
    assert as_bearing(" er10k ") == CATALOGUE["ER-10K"]
    assert as_bearing("9 / 7,94 / 39,04") == Bearing(9, 7.94, 39.04)
    assert repr(Bearing(np.int64(9), np.float64(8), 39)) == repr(Bearing(9, 8.0, 39.0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("6999", "not in the catalogue"),
        ("62205", "not in the catalogue"),
        ("NU 6205", "not in the catalogue"),
        ("6205 ETN9", "not in the catalogue"),
        ("BPFO=107.4 BPFI=162.2", "not in Hz"),
        ("BPFO=5.415 BPFI=3.585", "fit no bearing"),
        ("BPFO=3.585 BPFI=5.415 FTF=11.9", "fit no bearing"),
        ("BPFO=3.585", "need BPFO and BPFI"),
        ("9/39.04/7.94", "do not fit"),
        ("90/7.94/39.04", "do not fit"),
        ("9/0/39", "above 0"),
        ("9/8/39/120", "0 to 90 degrees"),
    ],
)
def test_impossible_bearings_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        as_bearing(text)


def test_gear_train_frequencies():
    gears = as_gears("32:96 | 48:80")
    assert gears == GearTrain([[32, 96], [48, 80]]) == as_gears(gears.text)
    assert gears.shaft_frequencies(1800) == pytest.approx((30, 10, 6))
    assert gears.mesh_frequencies(1800) == pytest.approx((960, 480))
    sidebands = gears.sidebands(1800, pair=1, count=1)
    assert sidebands == {"driving": pytest.approx([470, 490]), "driven": pytest.approx([474, 486])}


@pytest.mark.parametrize("text", ["", "32", "32:0", "32:96|", "32.5:96", "32:96:48"])
def test_bad_tooth_counts_are_refused(text):
    with pytest.raises(InputError, match="tooth count"):
        as_gears(text)
