"""Starts an installed `fdcore app` and waits in a browser for its first score."""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.app.driving import Tab, launch_chromium, serving

with serving(Path.cwd(), python=sys.argv[1]) as url, sync_playwright() as playwright:
    tab = Tab(launch_chromium(playwright).new_page(), url).open().finished().shows("Accuracy")
    if errors := tab.errors():
        sys.exit("\n".join(errors))
print("The installed app shows its first diagnosis.")
