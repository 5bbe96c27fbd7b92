import fdcore


def names(figure):
    return {trace.get("name") for trace in figure["data"]}


def test_the_data_page_shows_a_run_up_in_orders_against_a_class(app):
    rig = {"rpm": 1200, "run_up": 2, "seconds": 3, "specimens": 1}
    app.kept.data = fdcore.simulate("bearing", states=["normal", "outer"], **rig)
    app.go(
        "Data", data_view="Spectrum", spectrum_orders=True, spectrum_marks=True, behind=0
    ).finished()
    assert {"reference", "outer race", "shaft"} <= names(app.figures[-1])
    assert app.go("Data", data_view="Speed").figures[-1]["data"][0]["type"] == "heatmap"


def test_the_diagnose_page_compares_a_rotor_with_its_reference(app):
    app.kept.data = fdcore.simulate("motor", rpm=1440, states=["healthy", "misalignment"], axes=3)
    app.go("Diagnose", model_origin="None").finished()
    assert "Velocity: " in app.text
    assert "has risen" not in app.text
    app.set("Reference", ["simulated healthy 1 at 1440 rpm"]).finished()
    assert "The lines point to misalignment" in app.text
    assert "reference" in names(app.set("View", "Spectrum").figures[-1])
