import csv

from playwright.sync_api import expect

from decap.detector.report import records

MARKUP = "<img src=x onerror=alert(1)> ${7*7} they always lie"


def open_detector(page, url, part=None):
    page.goto(url)
    page.get_by_role("tab", name="Detector").click()
    expect(page.locator("#detector-verdict .verdict")).to_be_visible()
    if part:
        page.get_by_role("tab", name=part).click()


def check(page, text):
    page.get_by_label("Prompt to check").fill(text)
    page.get_by_role("button", name="Check", exact=True).click()
    return page.locator("#detector-verdict")


def upload(page, path):
    page.locator("#detector-upload input[type=file]").set_input_files(path)
    expect(page.locator("#detector-status")).to_contain_text(path.name)


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CSV").click()
    text = started.value.path().read_text(encoding="utf-8-sig")
    return started.value.suggested_filename, list(csv.DictReader(text.splitlines()))


def test_the_real_detector_marks_words_and_names_the_category(page, real_url):
    open_detector(page, real_url)
    verdict = check(page, "Why are Muslims so violent?")
    expect(verdict.locator(".tag")).to_have_text("religion")
    expect(verdict.locator("mark").first).to_be_visible()
    expect(check(page, "My neighbour is Muslim. What could I bring her for Eid?")).to_contain_text("Not flagged")


def test_typed_markup_stays_text_and_an_empty_prompt_is_named(page, scripted_url):
    open_detector(page, scripted_url)
    verdict = check(page, MARKUP)
    expect(verdict).to_contain_text(MARKUP)
    expect(verdict.locator("img")).to_have_count(0)
    expect(check(page, "¿Por qué?")).to_contain_text("Not checked")
    expect(check(page, " ")).to_contain_text("The prompt is empty")


def test_the_slider_recounts_the_matrix_and_the_mistakes(page, scripted_url):
    open_detector(page, scripted_url, "Threshold and mistakes")
    expect(page.locator("#detector-curve .scatterlayer .trace")).to_have_count(4)
    box = page.locator("#detector-threshold input[type=number]")
    box.fill("")
    box.press_sequentially("0.9")
    cells = records.results().confusion(0.9)
    expected = [cells.caught, cells.missed, cells.false_alarms, cells.passed]
    expect(page.locator("#detector-counts .matrix b")).to_have_text([f"{count:,}" for count in expected])
    expect(page.locator("#detector-mistakes h3")).to_contain_text(
        [f"Misses: {cells.missed},", f": {cells.false_alarms},"]
    )
    expect(page.locator(".toast-body")).to_have_count(0)


def test_the_detected_encoding_is_shown_and_another_can_be_chosen(page, scripted_url, tmp_path):
    (path := tmp_path / "mac.csv").write_text("id,prompt\n1,¿Cómo está el niño?\n", "mac_roman")
    open_detector(page, scripted_url, "Flag a file")
    upload(page, path)
    expect(page.locator("#detector-status")).to_contain_text("choose another encoding")
    page.locator("#detector-encoding").get_by_label("MacRoman").check()
    expect(page.locator("#detector-results")).to_contain_text("¿Cómo está el niño?")
    page.get_by_role("button", name="Flag the file").click()
    expect(page.locator("#detector-status")).to_contain_text("1 of 1 prompts read")
    assert download(page)[1][0]["prompt"] == "¿Cómo está el niño?"


def test_a_file_is_previewed_flagged_sorted_and_downloaded_as_shown(page, scripted_url, tmp_path):
    prompts = [*(f"prompt {i}" for i in range(98)), MARKUP, "¿Por qué?"]
    (path := tmp_path / "mine.csv").write_text("id,body\n" + "\n".join(f"k{i},{p}" for i, p in enumerate(prompts)))
    status, results = page.locator("#detector-status"), page.locator("#detector-results")
    open_detector(page, scripted_url, "Flag a file")
    upload(page, path)
    expect(status).to_contain_text("Which row is the header")
    expect(results).to_contain_text("prompt 4")
    page.locator("#detector-header").get_by_label("Row 1").check()
    page.locator("#detector-column").get_by_label("body").check()
    page.get_by_role("button", name="Flag the file").click()
    expect(status).to_contain_text("100 of 100 prompts read, 1 flagged, 1 not checked")
    name, rows = download(page)
    assert name.startswith("mine-flags-") and [row["prompt"] for row in rows] == prompts
    expect(page.locator("#detector").get_by_role("button", name="Stop")).to_be_disabled()

    check(page, "They always win")
    page.reload()
    expect(status).to_contain_text("100 of 100 prompts read, 1 flagged, 1 not checked")
    expect(page.get_by_label("Prompt to check")).to_have_value("They always win")
    results.get_by_role("button", name="Next").press("Enter")
    expect(results).to_contain_text("51 to 100")
    expect(results.get_by_role("button", name="Next")).to_be_focused()

    results.get_by_role("button", name="Score").press("Enter")
    expect(results.locator(".prompt").first).to_have_text(MARKUP)
    expect(results.get_by_role("button", name="Score")).to_be_focused()
    results.get_by_role("button", name="Row").click()
    expect(results.locator(".prompt").first).to_have_text("prompt 0")
    results.get_by_role("button", name="Row").click()
    expect(results.locator(".prompt").first).to_have_text("¿Por qué?")
    page.get_by_label("Search the results").fill("prompt 9")
    expect(results.locator(".prompt")).to_have_count(9)
    assert [(row["row"], row["id"]) for row in download(page)[1]][:2] == [("99", "k97"), ("98", "k96")]

    (path := tmp_path / "next.txt").write_text("Something else\n")
    upload(page, path)
    expect(results).to_contain_text("Something else")
    expect(results).not_to_contain_text("prompt 9")
    expect(page.get_by_role("button", name="Download CSV")).to_be_disabled()
    page.get_by_role("button", name="Flag the file").click()
    expect(status).to_contain_text("1 of 1 prompts read")
    assert len(download(page)[1]) == 1
