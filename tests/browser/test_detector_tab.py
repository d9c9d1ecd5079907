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


def flag_file(page, path):
    page.locator("#detector-upload input[type=file]").set_input_files(path)
    expect(page.locator("#detector-upload .file-preview")).to_be_visible()
    page.get_by_role("button", name="Flag the file").click()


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
    expect(check(page, " ")).to_contain_text("The prompt is empty")


def test_the_slider_recounts_the_matrix_and_the_mistakes(page, scripted_url):
    open_detector(page, scripted_url, "Threshold and mistakes")
    expect(page.locator("#detector-curve .scatterlayer .trace")).to_have_count(4)
    page.locator("#detector-threshold input[type=range]").fill("0.9")
    cells = records.results().confusion(0.9)
    expected = [cells.caught, cells.missed, cells.false_alarms, cells.passed]
    expect(page.locator("#detector-counts .matrix b")).to_have_text([f"{count:,}" for count in expected])
    expect(page.locator("#detector-mistakes li")).to_have_count(cells.missed + cells.false_alarms)


def test_a_file_is_flagged_and_downloaded_whole(page, scripted_url, tmp_path):
    prompts = [MARKUP, *(f"prompt {i}" for i in range(99))]
    (path := tmp_path / "prompts.txt").write_text("\n".join(prompts))
    open_detector(page, scripted_url, "Flag a file")
    flag_file(page, path)
    expect(page.locator("#detector-status")).to_contain_text("100 of 100 prompts read, 1 flagged")
    expect(page.locator("#detector-results")).to_contain_text(MARKUP)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [row["prompt"] for row in rows] == prompts


def test_a_file_without_prompts_says_why(page, scripted_url, tmp_path):
    (path := tmp_path / "wrong.csv").write_text("text\nhello\n")
    open_detector(page, scripted_url, "Flag a file")
    flag_file(page, path)
    expect(page.locator("#detector-status")).to_contain_text('no "prompt" column')
