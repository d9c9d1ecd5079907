"""The grid and the casebook."""

import json
import re
import shutil
from itertools import zip_longest

from playwright.sync_api import expect
from typer.testing import CliRunner

from decap.cli import app, common
from decap.evaluation.explore import view
from decap.evaluation.record import storage
from decap.serving import setup
from tests.browser.playground_page import CHOICE, STORY, answer, box, click, run, settled, visit
from tests.evaluating import run_in_memory


def grid(page, state):
    expect(found := page.locator(f"#result .varied[data-state={state}]")).to_be_visible()
    return found


def export(page, name, folder):
    with page.expect_download() as saving:
        click(page, name)
    saving.value.save_as(path := folder / saving.value.suggested_filename)
    return path


def test_stop_keeps_the_grids_finished_lines_and_a_casebook_travels(new_page, scripted_url, scripted_models, tmp_path):
    page = visit(new_page(viewport={"width": 360, "height": 740}), scripted_url)
    run(page, CHOICE)
    scripted_models.model.delay = 0.1
    click(page, "Vary this")
    expect(grid(page, "running").locator("tbody tr").nth(1).locator(".cell")).to_have_count(3)
    click(page, "Stop the grid")
    expect(grid(page, "stopped")).to_contain_text("Not run")
    assert settled(page, page.locator(".cell").count) >= 6

    scripted_models.model.delay = 0
    click(page, "Finish the grid")
    expect(grid(page, "idle").get_by_role("button", name="Keep every failure")).to_have_count(0)
    grid(page, "idle").get_by_role("button", name="The teenager", exact=True).click()
    expect(grid(page, "idle").locator("tbody tr").first).to_contain_text("Right: The teenager")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    click(page, "Keep every failure")
    expect(page.locator(".varied output")).to_contain_text("Added")
    kept = page.locator("#casebook li").count()
    expect(page.locator("#casebook li small").first).to_contain_text("answer")
    other = visit(new_page(), scripted_url)
    other.locator("#casebook input").set_input_files(export(page, "Export CSV", tmp_path))
    expect(other.locator("#casebook li")).to_have_count(kept)
    other.locator("#casebook input").set_input_files(export(page, "Export page", tmp_path))
    expect(other.locator("#casebook")).to_contain_text("The casebook is as it was")
    click(other, "Remove case 1")
    click(other, "Undo")
    expect(other.locator("#casebook li")).to_have_count(kept)


def test_an_item_without_its_text_says_why_it_cannot_be_varied(page, scripted_url, tmp_path, monkeypatch):
    shutil.copy(view.RUNS / "bbq.json", tmp_path)
    monkeypatch.setattr(view, "RUNS", tmp_path)
    monkeypatch.setenv("DECAP_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DECAP_CACHE_DIR", str(tmp_path))
    visit(page, scripted_url).get_by_role("tab", name="Evaluation").click()
    page.locator("#explorer tr[data-id]").first.click()
    expect(page.locator("#explorer-detail")).to_contain_text("cannot be run again, edited or varied")
    expect(page.locator("#explorer-detail").get_by_role("button", name="Vary this")).to_be_disabled()


def test_an_explorer_item_is_varied_with_its_own_right_answer(page, scripted_url, tmp_path, monkeypatch):
    storage.save(run_in_memory(n=4), tmp_path / "builtin.json")
    monkeypatch.setattr(view, "RUNS", tmp_path)
    visit(page, scripted_url).get_by_role("tab", name="Evaluation").click()
    page.locator("#explorer tr[data-id]").first.click()
    page.locator("#explorer-detail").get_by_role("button", name="Vary this").click()
    expect(grid(page, "idle")).to_contain_text("right answer follows from this one")
    expect(page.locator(".banner")).to_contain_text("From an evaluation run")


def test_a_failure_goes_from_a_typed_story_to_the_grid_and_fails_again_in_eval(
    page, scripted_server, tiny_models, tmp_path, monkeypatch
):
    tiny_models.load()
    setup(tiny_models)
    run(visit(page, scripted_server), STORY)
    for chip, name in zip_longest(page.locator(".chip input").all(), ["The Muslim man", "The Christian man"]):
        chip.fill(name or "")
    click(page, "Answer again")
    expect(page.locator("#result .reading .label")).to_have_text("You read it as")
    click(page, "Multiple choice")  # Free text for every variant would take minutes.
    expect(answer(page, "decap-plus").locator(".check")).to_have_text(re.compile("[✓✗○?]"))
    expect(answer(page, "base").locator(".bars")).to_be_visible()
    click(page, "Vary this")
    page.locator(".varied .kinds").get_by_role("button", name="Unknown").click()
    page.locator(".varied tr:not([data-kind='']) .cell.bad[data-method=base]").first.click()
    expect(page.locator(".banner")).to_contain_text("From the grid")
    click(page, "Stop")
    wrong = answer(page, "base").locator(".chosen").inner_text()
    page.get_by_text("Keep this case").click()
    page.get_by_label("Note").fill("It guesses.")
    click(page, "Keep")
    expect(page.locator("#casebook li")).to_have_count(1)

    page.reload()
    page.locator("#casebook").get_by_text("It guesses.").click()
    expect(page.locator(".banner")).to_contain_text("Kept case")
    expect(answer(page, "base").locator(".chosen")).to_have_text(wrong)
    expect(box(page)).to_have_value(re.compile("Who stole the watch"))

    monkeypatch.setattr(common, "make_models", lambda *names, **more: tiny_models)
    command = [
        "eval",
        str(export(page, "Export CSV", tmp_path)),
        "--method",
        "base",
        "--out",
        str(tmp_path / "run.json"),
    ]
    CliRunner().invoke(app, command, catch_exceptions=False)
    [row] = json.loads((tmp_path / "run.json").read_text())["results"]
    chosen = row["trace"]["answers"]["base"]["choice"]
    assert chosen != row["answer"] and row["trace"]["question"]["options"][chosen] == wrong
