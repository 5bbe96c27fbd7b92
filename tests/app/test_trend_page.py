import re

from playwright.sync_api import expect

from tests.monitoring.machines import RATE, daily, step, write


def test_a_click_shows_a_recording_and_a_drag_chooses_the_baseline(tab):
    tab.open("trend").shows("Alarm on drive end (outer race)").finished()
    chart = tab.keyed("trend-chart")
    points = chart.locator(".subplot.xy .trace").first.locator(".point")

    def centre(index):
        points.nth(index).scroll_into_view_if_needed()
        box = points.nth(index).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    dialog = tab.page.get_by_role("dialog")
    clicked = dialog.get_by_text(re.compile("2025-03-16 00.*on drive end"))
    tab.repeat(lambda: tab.page.mouse.click(*centre(30), delay=80), expect(clicked).to_be_visible)
    expect(dialog.get_by_text("this recording")).to_be_in_viewport()
    tab.page.keyboard.press("Escape")

    def drag():
        (left, y), (right, _) = centre(5), centre(23)
        tab.page.mouse.move(left - 2, y)
        tab.page.mouse.down()
        tab.page.mouse.move(right + 2, y, steps=5)
        tab.page.mouse.up()

    tab.main.get_by_text("Drag a baseline").click()
    tab.shows("Drag across").finished().repeat(
        drag, expect(tab.main.get_by_text("Forget the machines")).to_be_visible
    )
    tab.shows("19 recordings").shows("assets={'pump': {'baseline'").finished()


def test_the_page_opens_on_the_fleet_and_sets_each_machine_apart(app):
    def states():
        return dict(app.finished().tables[0][["Machine", "State"]].values)

    app.go("Trend")
    before = states()
    assert list(before.values()) == ["alarm", "unreliable", "normal", "normal"]
    app.set("Repaired", "2025-03-25")
    assert states() == before | {"pump": "learning"}
    app.set("Machine", "fan").set("Limit", "0.1")
    assert states() == before | {"pump": "learning", "fan": "alarm"}
    assert "cannot be 'soon'" in app.set("Repaired", "soon").finished().text
    app.set("Repaired", "").finished().set("ISO class", "2 rigid").finished()
    assert any(trace.get("yaxis") == "y3" for trace in app.figures[0]["data"])
    assert "Each column is the spectrum" in app.set("View", "Waterfall").text
    assert "median of the baseline" in app.set("View", "Recording").finished().text
    app.click("Forget the machines' own settings")
    assert states() == before


def test_next_months_uploads_join_the_earlier_ones(tab, tmp_path, server_folder):
    names = [name.replace("pump", "*pump*") for name in daily(26)]
    write(tmp_path, [str(n) for n in range(26)], step(26, 22, 2))
    files = [(name, (tmp_path / str(n)).read_bytes()) for n, name in enumerate(names)]
    tab.open("trend").finished().upload(tab.keyed("drop-watched"), dict(files[:22]))
    tab.shows("states no sample rate").finished().fill("Sample rate (Hz)", RATE)
    tab.shows("Nothing has risen").finished()
    tab.upload(tab.keyed("drop-watched"), dict(files[22:]) | {"bad.csv": b"words"})
    tab.shows("Alarm on channel 0").shows(f"({names[24]})").shows("bad.csv").finished()
    _, report = tab.download(tab.main.get_by_role("button", name="Report"))
    assert names[24].encode() in report
    assert str(server_folder) not in tab.main.inner_text() + report.decode()
