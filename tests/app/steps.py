"""What people do on several pages, step by step."""

import io

import pandas as pd
from playwright.sync_api import expect

from tests.app.samples import RATE, zipped


def open_recipe(tab, recipe):
    tab.unfold("Recipe file")
    tab.upload(tab.keyed("drop-recipe"), {"recipe.toml": recipe.to_toml().encode()})
    expect_choice(tab, "recipe", recipe.name)


def expect_choice(tab, key, text):
    expect(tab.keyed(key).get_by_role("combobox")).to_have_value(text)


def upload_zip(tab, files, name="rig"):
    tab.upload(tab.keyed("drop-files"), {f"{name}.zip": zipped(files)})
    tab.shows("state no sample rate").idle()


def use_upload(tab, name="rig"):
    tab.fill("Sample rate (Hz)", RATE)
    expect(tab.main.get_by_text("state no sample rate")).to_have_count(0)
    tab.click("Use these recordings")
    expect_choice(tab, "data", name)
    tab.finished()


def expect_score(tab, result):
    """The page shows this result, and shows it as current."""
    score = tab.keyed("accuracy").get_by_test_id("stMetricValue")
    expect(score).to_have_text(f"{result.accuracy:.1%}")
    expect(tab.main.get_by_text("Out of date")).to_have_count(0)
    tab.finished()


def downloaded_table(tab, name):
    _, content = tab.download(tab.keyed(f"download-{name}.csv").get_by_role("button"))
    return pd.read_csv(io.BytesIO(content), keep_default_na=False)


def predictions(tab):
    """Each test window's label, from the table that the Pipeline page offers."""
    return downloaded_table(tab.view("Tables"), "windows")["predicted"].tolist()


def save_run(tab, name):
    tab.fill("Name of this run", name).click("Save run")
    return tab.keyed("run-link").locator("code").inner_text()
