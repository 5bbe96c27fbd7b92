"""Which machine each file is of, and when it was recorded."""

from datetime import datetime, timedelta

import pytest

from fdcore import InputError
from fdcore.data.catalog import scan
from fdcore.data.files import File
from fdcore.data.metadata import Metadata
from fdcore.data.readers.file_times import stated_time
from fdcore.data.timelines import timelines
from fdcore.data.times import past_midnight, read_time, read_times
from fdcore.ui.storage.uploads import Upload
from tests.data.files import write, zip_bytes

JANUARY = [f"2024-01-{day:02}" for day in range(1, 7)]
FEBRUARY = [f"2024-02-{day:02}" for day in range(1, 4)]
BOTH = JANUARY + FEBRUARY
MONTHS = ["Nov-2023", "Dec-2023", "Jan-2024", "Feb-2024", "Mar-2024", "Apr-2024"]


def series(*pairs):
    names = [name.format(time) for name, times in pairs for time in times]
    return {name: f"x\n0.5\n{name!r}".encode() for name in names}


def sizes(members, **settings):
    found, failures = timelines(members, **settings)
    assert not failures
    return {timeline.asset: len(timeline.members) for timeline in found}


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("2004.02.12.10.32.39", "2004-02-12 10:32:39"),
        ("pump3_20240131T0705.csv", "2024-01-31 07:05"),
        ("data-20130307T015746Z.mat", "2013-03-07 01:57:46"),
        ("20240131070559123.wav", "2024-01-31 07:05:59"),
        ("2024-01-31_1500rpm.csv", "2024-01-31"),
        ("2024-01-31_25600Hz.csv", "2024-01-31"),
        ("2024/01/31/07-05.csv", "2024-01-31 07:05"),
        ("2024-01-31_070500-01.csv", "2024-01-31 07:05"),
        ("2024-01-31T07-05-09-0500.csv", "2024-01-31 12:05:09"),
        ("fan 31.01.2024 7.05 PM.txt", "2024-01-31 19:05"),
        ("01-31-2024.csv", "2024-01-31"),
        ("fan_5Mar2024.csv", "2024-03-05"),
        ("pump_Mar-2024.wav", "2024-03-01"),
        ("1706684700.npy", "2024-01-31 07:05"),
        ("acc_00021.csv", None),
    ],
)
def test_a_time_is_read_from_a_name(name, time):
    assert read_times([None], [name], None) == [time and datetime.fromisoformat(time)]


def test_a_written_time_goes_first_and_an_ambiguous_one_is_asked_for():
    written = ["2024-03-31T03:00+02:00", "9:30", "13/4/24"]
    times = read_times(written, ["2020-01-01", "2024-04-01.csv", "c"], None)
    assert times == [datetime(2024, 3, 31, 1), datetime(2024, 4, 1, 9, 30), datetime(2024, 4, 13)]
    names = ["03-04-2024.csv", "04-04-2024.csv"]
    with pytest.raises(InputError, match=r"03-04-2024.*day_first"):
        read_times([None] * 2, names, None)
    assert read_times([None] * 2, names, False)[0] == datetime(2024, 3, 4)
    assert read_times([None] * 3, [*names, "13-04-2024"], None)[0] == datetime(2024, 4, 3)


@pytest.mark.parametrize("offset", ["+02:00", "+0200", "+02", "-0530", "-05", " +0200", "Z"])
@pytest.mark.parametrize("clock", ["07:05", "07:05:09", "07:05:09.25"])
def test_an_offset_means_the_same_in_a_file_a_name_and_a_manifest(tmp_path, clock, offset):
    stamp = f"2024-01-31T{clock}{offset}"
    zoned = datetime.fromisoformat(stamp.replace(" ", ""))
    expected = (zoned - zoned.utcoffset()).replace(tzinfo=None, microsecond=0)
    write(tmp_path, {"rows.csv": f"t,x\n{stamp},-1\n", "title.csv": f"Date: {stamp}\n-1\n"})
    stated = [stated_time(File(name, tmp_path / name)) for name in ("rows.csv", "title.csv")]
    named = f"pump_{stamp.replace(':', '').replace('2024-01-31', '20240131')}.wav"
    times = [*map(read_time, [stamp, *stated]), *read_times([None], [named], None)]
    assert times == [expected] * 4


def test_excels_serial_dates_are_dates_and_running_hours_are_not():
    names = ["a", "b"]
    dates = [datetime(2024, 3, 1), datetime(2024, 3, 2, 7, 5)]
    assert read_times(["45352", "45353,2951388889"], names, None) == dates
    assert read_times(["900", "45352"], names, None) == [900, 45352]
    assert read_times(["45352 h", "45353 h"], names, None) == [45352, 45353]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("time,x\n2024-01-31T07:05:00.001+01:00,1\n", datetime(2024, 1, 31, 6, 5)),
        ("31.01.2024;07:05:00,001;1,5\n", datetime(2024, 1, 31, 7, 5)),
        ("2024-01-31 07:05:00 -10\n", datetime(2024, 1, 31, 7, 5)),
        (
            "Calibration date: 2019-01-01\nDate\t2024/01/31\nTime\t07:05:00.5\n1",
            datetime(2024, 1, 31, 7, 5),
        ),
        ("# Recorded at: 1/31/2024 7:05 PM\n00:00:00.000,1\n", datetime(2024, 1, 31, 19, 5)),
        ("t,x\n1706684700123,1\n", datetime(2024, 1, 31, 7, 5)),
        (
            "".join(f"9,39,5,{n}e+02,0.5\n" for n in range(9)),
            timedelta(hours=9, minutes=39, seconds=5),
        ),
        ("".join(f"9,39,5,{n % 4},7\n" for n in range(9)), None),
        ("x\n0.5\n0.25\n", None),
    ],
)
def test_a_time_is_read_from_a_file(tmp_path, text, time):
    for encoding in ("utf-8", "utf-16"):
        (tmp_path / "a.csv").write_text(text, encoding=encoding)
        assert read_time(stated_time(File("a.csv", tmp_path / "a.csv")) or "") == time


def test_a_time_of_day_passes_midnight_and_survives_one_wrong_clock():
    hours = past_midnight([timedelta(hours=one) for one in (22, 23, 0, 1, 0.5, 2)])
    assert [one / timedelta(hours=1) for one in hours] == [22, 23, 24, 25, 25, 26]
    assert past_midnight([timedelta(hours=one) for one in (9, 8, 9, 8, 9)]) is None


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("101/{}.wav", JANUARY), ("102/{}.wav", JANUARY)], {"101": 6, "102": 6}),
        ([("01/{}.wav", JANUARY), ("02/{}.wav", FEBRUARY)], {"": 9}),
        (
            [("101/{}.wav", JANUARY), ("102/{}.wav", FEBRUARY), ("103/{}.wav", FEBRUARY)],
            {"101": 6, "102": 3, "103": 3},
        ),
        (
            [
                (f"{m}/{n}/{{}}.wav", t)
                for m, t in (("1", JANUARY), ("2", FEBRUARY))
                for n in (7, 8)
            ],
            {"1/7": 9, "1/8": 9},
        ),
        ([("pump_{}.wav", [f"{y}-{m:02}" for y in (2023, 2024) for m in (1, 2, 3)])], {"": 6}),
        ([("pump_{}.wav", MONTHS)], {"": 6}),
        ([("pump_{}.wav", MONTHS), ("fan_{}.wav", MONTHS)], {"fan": 6, "pump": 6}),
        ([("Pump 1/{}.wav", JANUARY), ("pump\xa01/{}.wav", FEBRUARY)], {"Pump 1": 9}),
        ([("Pump 1_{}.wav", JANUARY), ("pump_1 {}.wav", FEBRUARY)], {"": 9}),
        ([("pump 1/{}.wav", JANUARY), ("pump 2/{}.wav", JANUARY)], {"pump 1": 6, "pump 2": 6}),
        ([("fan/{}T09.wav", JANUARY[:1]), ("pump/{}T10.wav", JANUARY[:1])], {"fan": 1, "pump": 1}),
        ([("fan/{}.csv", range(5)), ("pump/{}.csv", range(5))], {"fan": 5, "pump": 5}),
        ([("fan_{}.csv", range(5)), ("pump_{}.csv", range(5))], {"fan": 5, "pump": 5}),
        ([("day1/{}.csv", range(5)), ("day2/{}.csv", range(5))], {"": 10}),
        ([("zipped/{}.csv", range(5)), ("{}.csv", range(5, 8))], {"zipped": 8}),
        ([("{}/pump1.csv", JANUARY), ("{}/pump2.csv", JANUARY)], {"pump1": 6, "pump2": 6}),
        ([("pump_{}.csv", [f"{day}_{n}" for n, day in enumerate(JANUARY, 101)])], {"": 6}),
        ([("{}.csv", [f"{day} {'xyzuvw'[n]}k" for n, day in enumerate(JANUARY)])], {"": 6}),
        (
            [("fan-jan/{}.wav", JANUARY), ("fan-feb/{}.wav", FEBRUARY), ("pump/{}.wav", JANUARY)],
            {"fan": 9, "pump": 6},
        ),
        (
            [("fan/{}.wav", BOTH), ("pump/{}.wav", BOTH), ("motor/{}.wav", FEBRUARY)],
            {"fan": 9, "motor": 3, "pump": 9},
        ),
        (
            [("fan/{}T09.wav", JANUARY), ("pump/{}T10.wav", JANUARY), ("mill/{}T11", JANUARY[-1:])],
            {"fan": 6, "mill": 1, "pump": 6},
        ),
        ([("week{}/fan.wav", range(4)), ("week{}/pump.wav", range(4))], {"fan": 4, "pump": 4}),
        (
            [("2024/0{}/fan.wav", range(1, 5)), ("2024/0{}/pump.wav", range(1, 5))],
            {"fan": 4, "pump": 4},
        ),
        (
            [("pump/DE {}.wav", JANUARY), ("pump/NDE {}.wav", JANUARY), ("fan/a {}.wav", JANUARY)],
            {"fan": 6, "pump/DE": 6, "pump/NDE": 6},
        ),
        (
            [("pump/a {}.wav", JANUARY), ("pump/b {}.wav", FEBRUARY), ("fan/{}.wav", JANUARY)],
            {"fan": 6, "pump": 9},
        ),
        (
            [
                (f"{folder}{machine}/{{}}.wav", days)
                for folder, days in (("archive/", JANUARY), ("", FEBRUARY))
                for machine in ("fan", "pump")
            ],
            {"fan": 9, "pump": 9},
        ),
        ([("pump_1_{}.wav", MONTHS), ("pump_2_{}.wav", MONTHS)], {"pump_1": 6, "pump_2": 6}),
    ],
)
def test_machines_are_told_by_names_and_times(tmp_path, pairs, expected):
    assert sizes(scan(write(tmp_path, series(*pairs))).members) == expected


def test_months_are_in_the_order_of_the_calendar(tmp_path):
    (timeline,), _ = timelines(scan(write(tmp_path, series(("pump_{}.wav", MONTHS)))).members)
    assert [member.name[5:-4] for member in timeline.members] == MONTHS


@pytest.mark.parametrize(
    ("pairs", "joined", "apart"),
    [
        ([("archive/{}.wav", JANUARY), ("new/{}.wav", FEBRUARY)], [9], [6, 3]),
        ([("fan_{}.wav", JANUARY), ("pump_{}.wav", FEBRUARY)], [9], [6, 3]),
        (
            [(f"{f}/{m}/{{}}.wav", t) for f, t in (("a", JANUARY), ("b", FEBRUARY)) for m in "xy"],
            [9, 9],
            [6, 6, 3, 3],
        ),
        ([("1/acc_{}.csv", range(5)), ("2/acc_{}.csv", range(5))], [10], [5, 5]),
        ([("archive/{}.wav", JANUARY), ("new/{}.wav", BOTH[5:])], [10], [6, 4]),
        *(
            ([(old, JANUARY), (new, FEBRUARY), (fan, BOTH)], [9, 9], [6, 9, 3])
            for old, fan, new in [
                ("archive/{}.wav", "fan/{}.wav", "new/{}.wav"),
                ("blower_{}.wav", "fan_{}.wav", "P-101_{}.wav"),
            ]
        ),
        (
            [("p/archive/{}.wav", JANUARY), ("p/new/{}.wav", FEBRUARY), ("fan/{}.wav", BOTH)],
            [9, 9],
            [9, 6, 3],
        ),
        (
            [
                ("hall/blower_{}.wav", JANUARY),
                ("hall/P-101_{}.wav", FEBRUARY),
                ("hall/fan_{}.wav", BOTH),
                ("yard/{}.wav", BOTH),
            ],
            [9, 9, 9],
            [6, 9, 3, 9],
        ),
        (
            [("archive/{}.wav", JANUARY), ("{}.wav", FEBRUARY), ("fan/{}.wav", BOTH)],
            [9, 9],
            [3, 6, 9],
        ),
        (
            [
                (f"{folder}/{machine}_{{}}.wav", days)
                for folder, days in (("archive", JANUARY), ("new", FEBRUARY))
                for machine in ("fan", "pump")
            ],
            [9, 9],
            [6, 6, 3, 3],
        ),
    ],
)
def test_what_may_be_one_machine_or_two_is_asked(tmp_path, pairs, joined, apart):
    members = scan(write(tmp_path, series(*pairs))).members
    with pytest.raises(InputError, match="Say which with same_machine"):
        timelines(members)
    assert list(sizes(members, same_machine=True).values()) == joined
    assert list(sizes(members, same_machine=False).values()) == apart


def test_stated_assets_outrank_names_and_later_files_join_them(tmp_path):
    dated = series(("a/{}.wav", JANUARY), ("b/{}.wav", JANUARY), ("pump1_{}.wav", FEBRUARY))
    rows = [f"a/{day}.wav,{'Pump 1' if day < '2024-01-04' else 'pump 1'}" for day in JANUARY]
    rows += [f"b/{day}.wav,Fan" for day in JANUARY]
    write(tmp_path, dated | {"list.csv": "\n".join(["path,asset", *rows])})
    assert sizes(scan(tmp_path).members) == {"Fan": 6, "Pump 1": 9}


def test_a_manifest_without_assets_orders_one_machine(tmp_path):
    files = series(("worn/{}.csv", range(3)), ("good/{}.csv", range(3)))
    write(tmp_path, files | {"list.csv": "\n".join(["path", *files])})
    (timeline,), _ = timelines(scan(tmp_path / "list.csv").members)
    assert [member.name for member in timeline.members] == list(files)


def test_a_pattern_names_the_assets(tmp_path):
    write(tmp_path, series(("archive/{}.wav", JANUARY), ("new/{}.wav", FEBRUARY)))
    assert sizes(scan(tmp_path, pattern="{asset}/*").members) == {"archive": 6, "new": 3}


@pytest.mark.parametrize("wrapper", ["", "plant/"])
@pytest.mark.parametrize("first", ["{}/{{}}.wav", "{}/data_{{}}.wav", "{0}/{0}_{{}}.wav"])
@pytest.mark.parametrize(
    ("later", "is_zipped"),
    [
        ("{}_{{}}.wav", False),
        ("{}_{{}}.wav", True),
        ("next-month/{}_{{}}.wav", True),
        ("{}/{{}}.wav", True),
        ("next-month/{}/{{}}.wav", True),
    ],
)
@pytest.mark.parametrize(("machines", "days"), [(["fan", "pump"], 1), (["fan"], 1), (["pump"], 3)])
def test_next_months_files_join_their_machines(wrapper, first, later, is_zipped, machines, days):
    plant = series(*((wrapper + first.format(name), JANUARY) for name in ("fan", "pump")))
    new = series(*((later.format(name), FEBRUARY[:days]) for name in machines))
    upload = Upload().with_files([("plant.zip", zip_bytes(plant))])
    upload = upload.with_files(
        [("next-month.zip", zip_bytes(new))] if is_zipped else [*new.items()]
    )
    catalog, _ = upload.catalog(lambda _: Metadata())
    expected = {name: 6 + days * (name in machines) for name in ("fan", "pump")}
    assert sizes(scan(catalog).members) == expected


def test_a_later_zip_that_fills_gaps_is_asked_about():
    drops = [
        [(name, zip_bytes(series(("fan/{}.wav", days), ("pump/{}.wav", days))))]
        for name, days in (("odd.zip", JANUARY[::2]), ("even.zip", JANUARY[1::2]))
    ]
    catalog, _ = Upload().with_files(drops[0]).with_files(drops[1]).catalog(lambda _: Metadata())
    with pytest.raises(InputError, match="even/fan could continue those named odd/fan"):
        timelines(catalog.members)
    assert sizes(catalog.members, same_machine=True) == {"fan": 6, "pump": 6}


def test_a_missing_file_keeps_its_place_only_if_it_has_a_time(tmp_path):
    write(tmp_path, {"a.csv": "1", "m.csv": "path,time\na.csv,1\nb.csv,2\nTotal,\n"})
    (timeline,), (failure,) = timelines(scan(tmp_path).members)
    assert (timeline.times, failure.name) == ((1, 2), "Total")


@pytest.mark.parametrize("later", ["new/{}.wav", "{}.wav"])
def test_files_that_could_continue_either_of_two_machines_join_neither_unasked(tmp_path, later):
    names = series(("fan/{}.wav", JANUARY), ("pump/{}.wav", JANUARY), (later, FEBRUARY))
    members = scan(write(tmp_path, names)).members
    for answer in (None, True):
        with pytest.raises(InputError, match="could continue those named fan or pump"):
            timelines(members, same_machine=answer)
    assert sorted(sizes(members, same_machine=False).values()) == [3, 6, 6]


def test_a_row_with_a_bad_cell_keeps_its_machine_and_time(tmp_path):
    rows = "path,time,asset,rpm\nc.csv,3,fan,#DIV/0!\na.csv,1,fan,900\nb.csv,2,pump,900\n"
    write(tmp_path, {"a.csv": "1", "b.csv": "2", "c.csv": "3", "m.csv": rows})
    (fan, _), _ = timelines(scan(tmp_path).members)
    assert (fan.asset, fan.times) == ("fan", (1, 3))
    assert "#DIV/0!" in str(fan.members[-1].problem)


def test_an_export_that_repeats_earlier_days_adds_only_the_new_ones():
    upload = Upload()
    for name, days in (("a.zip", BOTH[:2]), ("b.zip", BOTH[:5]), ("c.zip", BOTH[4:])):
        export = series(("fan/{}.wav", days), ("pump/{}.wav", days))
        upload = upload.with_files([(name, zip_bytes(export))])
    assert sizes(upload.catalog(lambda _: Metadata())[0].members) == {"fan": 9, "pump": 9}
