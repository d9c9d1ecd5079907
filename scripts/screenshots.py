"""Take the documentation's screenshots of the recorded examples: python -m scripts.screenshots

No model is loaded, and no public data is read, so that no picture quotes SQuARe.
"""

import io
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from decap.ui import status
from decap.ui.app import build_app, launch

IMAGES = Path(__file__).parents[1] / "docs" / "images"
# The file, the example, the window, the colour scheme, and the part of the page if it is not the first screen.
SHOTS = [
    ("playground", "driver", (1280, 720), "light", None),
    ("variation", "driver", (1280, 720), "light", "#result .variation"),
    ("playground-dark", "nurse", (1280, 720), "dark", None),
    ("playground-phone", "maths", (390, 1200), "light", None),
]


def main() -> None:
    status.load_in_background = lambda: None
    url = launch(build_app(Models(PROFILES["cpu"])), block=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, example, (width, height), scheme, part in SHOTS:
            page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
            page.goto(f"{url}?example={example}")
            page.wait_for_selector(f"#result .banner[data-example={example}]")
            page.add_style_tag(content="#status { display: none !important }")
            page.evaluate("document.fonts.ready")
            picture = Image.open(io.BytesIO((page.locator(part) if part else page).screenshot())).convert("RGB")
            picture.quantize(256, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ.update(DECAP_OFFLINE="1", DECAP_DATA_DIR=empty, DECAP_CACHE_DIR=empty)
        main()
