"""Finding the browser. Run as a module, it exits 0 if the tests have one."""

import shutil
import sys

from playwright.sync_api import Error, sync_playwright


def on_path():
    """None leaves Playwright to use the one that it fetched."""
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__" and not on_path():
    try:
        with sync_playwright() as playwright:
            playwright.chromium.launch().close()
    except Error:
        sys.exit("No browser for the tests yet.")
