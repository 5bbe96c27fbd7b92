import pytest
from playwright.sync_api import expect

from fdcore.ui.shell import PAGES


@pytest.mark.parametrize("info", PAGES, ids=lambda info: info.title)
def test_a_deep_link_opens_on_a_picture(tab, info):
    tab.open(info.title.lower())
    expect(tab.main.locator("h1")).to_have_text(info.title)
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text(info.notebook.split()[0])
    drawn = tab.main.locator(
        ".js-plotly-plot, [data-testid=stDataFrame], [data-testid=stAlertContentError]"
    )
    expect(drawn.first).to_be_visible()
    assert tab.finished().errors() == []


def test_back_returns_to_the_page_before(tab):
    tab.open("data").go("Compare")
    tab.page.go_back()
    expect(tab.main.locator("h1")).to_have_text("Data")
