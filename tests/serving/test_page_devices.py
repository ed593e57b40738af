"""The page with an emulated microphone, pen, touch screen and phone, and behind its key."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import rnnsuite
from tests.servers import serving
from tests.serving.tabs import Tab

PHONE = {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True}


def test_the_microphone_is_recorded_or_transcribed_as_it_is_heard(visit):
    with visit({"speech-stream": "speech-stream"}) as page:
        tab = Tab(page, "speech-stream")
        tab.panel.locator(".record").click()
        expect(tab.panel.locator(".upload")).to_contain_text("Recording")
        page.wait_for_timeout(4000)
        tab.panel.locator(".record").click()
        expect(tab.result.locator("pre")).to_contain_text(re.compile("two|four|six|eight"))
        expect(tab.panel.locator(".upload audio")).to_be_visible()
        for _ in range(2):
            tab.panel.get_by_role("button", name="Record", exact=True).last.click()
            expect(tab.panel.locator(".live pre").first).to_contain_text(re.compile(r"\w+ \w+ …"))
            tab.press("Stop")
            expect(tab.panel.locator(".live pre").first).not_to_contain_text("…")


@pytest.mark.parametrize("device", ["pen", "touch"])
def test_a_hand_is_copied_from_the_pad(visit, device):
    with visit({"handwriting": "handwriting"}, **PHONE if device == "touch" else {}) as page:
        tab, session = Tab(page, "handwriting"), page.context.new_cdp_session(page)
        plain = tab.run("a fox").locator("img").get_attribute("src")
        tab.press("Your own hand")
        (pad := tab["Pad for a style"]).hover()
        box = pad.bounding_box()

        def send(phase, x, y):
            if device == "touch":
                event = {"type": ["touchStart", "touchMove", "touchEnd"][phase]}
                session.send("Input.dispatchTouchEvent", event | {"touchPoints": [{"x": x, "y": y}] * (phase < 2)})
            else:
                event = {"type": ["mousePressed", "mouseMoved", "mouseReleased"][phase], "pointerType": "pen"}
                session.send("Input.dispatchMouseEvent", event | {"x": x, "y": y, "button": "left"})

        for letter in range(4):
            for phase, angle in zip([0, *[1] * 10, 2], np.linspace(0, 6.9, 12), strict=True):
                send(phase, box["x"] + 60 + 50 * letter + 18 * np.cos(angle), box["y"] + 70 - 25 * np.sin(angle))
        expect(pad.locator("path")).to_have_attribute("d", re.compile(r"^(M[^M]{40,}){4}$"))
        tab.press("Run")
        tab.shows("under “What you wrote”")
        tab["What you wrote"].fill("oooo")
        tab["What you wrote"].press("Enter")
        assert tab.result.locator("img").get_attribute("src") != plain


def test_on_a_phone_the_result_comes_into_view(visit):
    with visit({"ner": "ner"}, **PHONE) as page:
        tab = Tab(page, "ner")
        expect(tab.run("Ada Lovelace lived in London.").locator("mark").first).to_be_in_viewport()
        page.evaluate("scrollTo(0, 0)")
        expect(tab.upload(("a.txt", b"We met in Oslo.\nWe left.")).locator("table")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_browser_asks_for_the_key_and_then_all_works(browser, visit, trained):
    model = rnnsuite.load(trained("ner"))
    stranger = browser.new_context(http_credentials={"username": "me", "password": "wrong"})
    with serving({"ner": model}, api_key="sésame") as address, stranger:
        assert stranger.new_page().goto(address).status == 401
    with visit(
        {"ner": model}, {"api_key": "sésame"}, http_credentials={"username": "me", "password": "sésame"}
    ) as page:
        tab = Tab(page, "ner")
        tab.upload(("a.txt", b"Ada left.\nGrace came."))
        assert len(tab.download("Text").read_text(encoding="utf-8").splitlines()) == 2
