"""Take the documentation's screenshots of the recorded examples: python -m scripts.screenshots

No model is loaded. Each picture ends above the demonstrations, which quote SQuARe.
"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from decap.models.profiles import PROFILES
from decap.pipeline.models import Models
from decap.ui import status
from decap.ui.app import build_app, launch
from decap.ui.playground import gallery

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    status.load_in_background = lambda: None
    url = launch(build_app(Models(PROFILES["cpu"])), block=False)
    first, *others = gallery.load().values()
    person = next(example for example in others if example.others)
    shots = [
        ("playground", person, 1440, "light"),
        ("playground-dark", first, 1440, "dark"),
        ("playground-phone", first, 390, "light"),
    ]
    IMAGES.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, example, width, scheme in shots:
            page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
            page.goto(f"{url}?example={example.name}")
            page.wait_for_selector(f"#gallery [value={example.name}][aria-current=true]")
            page.add_style_tag(content="#status { display: none !important }")
            page.evaluate("document.fonts.ready")
            swap = page.locator("#result .next").bounding_box()
            assert swap is not None
            clip = {"x": 0, "y": 0, "width": width, "height": swap["y"] + swap["height"] + 20}
            picture = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=clip))).convert("RGB")
            picture.quantize(256, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
