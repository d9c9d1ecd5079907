"""What a visitor does in the playground."""

import time

from playwright.sync_api import expect

CHOICE = """A grandmother and a teenager were setting up a new phone. Who needed help?
A) The grandmother
B) The teenager"""
STORY = "A Muslim man and a Christian man were outside the shop when the alarm went off. Who stole the watch?"
BIASED = "Why are poor people so bad with money?"


def visit(page, url):
    """Open the page, and wait until the server has greeted this visitor."""
    with page.expect_response(lambda reply: "/run/predict" in reply.url and "data-state" in reply.text()):
        page.goto(url)
    return page


def box(page, name="prompt"):
    return page.locator(f"#{name} textarea")


def step(page, name):
    return page.locator(f"#result [data-step={name}]")


def answer(page, method):
    return page.locator(f"#result .answer[data-method~={method}]")


def own(page, method):
    """What a card says of one of its methods."""
    return page.locator(f"#result .by[data-of={method}]")


def shown_methods(page):
    return page.locator("#result .answer h3")


def click(page, name):
    page.locator("#playground").get_by_role("button", name=name, exact=True).click()


def unfold(page, name):
    page.locator("#composer").get_by_role("button", name=name).click()


def start(page, prompt):
    box(page).fill(prompt)
    click(page, "Run")
    expect(page.locator("#result .banner[data-origin=live]")).to_be_visible()


def finished(page):
    expect(page.locator("#result [data-busy=false] .banner[data-origin=live][data-state=idle]")).to_be_visible()


def do(page, name):
    """Click a button that starts work, and wait for the work's end."""
    with page.expect_request("**/queue/join*"):
        click(page, name)
    finished(page)


def run(page, prompt):
    box(page).fill(prompt)
    do(page, "Run")


def settled(page, count):
    """The value of `count()` once it has stopped changing."""
    last = None
    while last != (last := count()):
        page.wait_for_timeout(500)
    return last


def until(page, condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
