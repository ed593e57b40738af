"""The page in real Chromium. Each test leaves a screenshot in its temporary folder."""

import base64
import re
import shutil
import wave
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import rnnsuite
from rnnsuite import apps
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media
from tests import tiny
from tests.servers import serving

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
CLIP = apps.get("speech").example / "numbers.ogg"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address(trained):
    models = {name: rnnsuite.load(name) for name in ("ner", "sentiment", "speech-stream", "translate", "handwriting")}
    with serving(models | {app: rnnsuite.load(trained(app)) for app in ("vqa", "forecast")}, api_key="key") as address:
        yield address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone plays the clip, over and over."""
    with wave.open(str(sound := tmp_path_factory.mktemp("microphone") / "clip.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(
            (np.concatenate([*stream_audio(Media(str(CLIP))), np.zeros(RATE)]) * 30_000).astype("<i2").tobytes()
        )
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={sound}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser, address, tmp_path):
    """Fails its test if the page asks another host for anything, or is refused anything by its own."""
    context = browser.new_context(
        viewport={"width": 1100, "height": 720}, http_credentials={"username": "", "password": "key"}
    )
    page, faults = context.new_page(), []
    page.set_default_timeout(60_000)
    page.on(
        "request",
        lambda r: urlsplit(r.url).scheme in ("data", "blob") or r.url.startswith(address) or faults.append(r.url),
    )
    page.on("response", lambda r: r.status < 402 or faults.append(f"{r.status} {r.url}"))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.goto(address)
    yield page
    page.screenshot(path=tmp_path / "page.png", full_page=True)
    context.close()
    assert not faults


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    panel = page.locator("[role=tabpanel]:visible")
    return panel, panel.locator(".result").first


def run(page, name, text):
    panel, result = tab(page, name)
    panel.get_by_label("Text").fill(text)
    panel.get_by_role("button", name="Run").click()
    return panel, result


def test_entities_are_highlighted_and_markup_stays_text(page):
    _, result = run(page, "ner", "Ada Lovelace met Charles Babbage in London. <b id=own>${6*7} {{x}}</b>")
    expect(result.locator("mark").first).to_have_text("Ada Lovelace PER")
    expect(result).to_contain_text("${6*7} {{x}}</b>")
    assert not page.locator("#own").count()
    assert page.evaluate("window.gradio_config.analytics_enabled") is False


def test_labels_get_bars(page):
    _, result = run(page, "sentiment", "A warm, funny and moving film.")
    expect(result.locator(".bar")).to_contain_text(["positive", "negative"])
    assert (
        result.locator(".bar i").first.bounding_box()["width"]
        > 5 * result.locator(".bar i").last.bounding_box()["width"]
    )


def test_a_translation_comes_with_its_attention(page):
    _, result = run(page, "translate", "Zwei Kinder spielen mit einem Hund am Strand.")
    expect(result).to_contain_text("dog on the beach")
    expect(result.locator("img")).to_be_visible()


def test_an_uploaded_recording_is_transcribed(page):
    panel, result = tab(page, "speech-stream")
    panel.get_by_role("button", name="Run").click()
    expect(result).to_contain_text("There is no audio yet")
    panel.locator("input[type=file]").first.set_input_files(CLIP)
    expect(panel.get_by_role("button", name="Play", exact=True)).to_be_visible()
    panel.get_by_role("button", name="Run").click()
    expect(result).to_have_text(rnnsuite.load("speech-stream").predict(CLIP).text)


def test_the_live_microphone_shows_words_while_it_records(page):
    panel, _ = tab(page, "speech-stream")
    for _ in range(2):
        panel.get_by_role("button", name="Record", exact=True).last.click()
        expect(panel.locator(".live pre").first).to_contain_text(re.compile(r"\w+ \w+ …"))
        panel.get_by_role("button", name="Stop").click()
        expect(panel.locator(".live pre").first).not_to_contain_text("…")


def test_handwriting_follows_the_slider_and_the_pad(page):
    panel, result = run(page, "handwriting", "a quick fox")
    picture = result.locator("img")
    plain = picture.get_attribute("src")
    assert b"<path" in base64.b64decode(plain.partition(",")[2])
    panel.get_by_role("slider").first.click(position={"x": 5, "y": 4})
    expect(picture).not_to_have_attribute("src", plain)
    untidy, pad = picture.get_attribute("src"), panel.get_by_label("Pad for a style")
    pad.scroll_into_view_if_needed()
    for letter in range(4):
        x, y = pad.bounding_box()["x"] + 60 + 50 * letter, pad.bounding_box()["y"] + 70
        page.mouse.move(x + 18, y)
        page.mouse.down()
        for angle in np.linspace(0, 6.3, 12):
            page.mouse.move(x + 18 * np.cos(angle), y - 25 * np.sin(angle))
        page.mouse.up()
    expect(pad.locator("path")).to_have_attribute("d", re.compile(r"(M[^M]+){4}"))
    panel.get_by_role("button", name="Run").click()
    expect(result).to_contain_text("Type what you wrote")
    panel.get_by_label("What you wrote").fill("oooo")
    panel.get_by_role("button", name="Run").click()
    assert picture.get_attribute("src") not in (plain, untidy)


def test_a_picture_and_a_table_are_uploaded(page):
    panel, result = tab(page, "vqa")
    panel.locator("input[type=file]").set_input_files(tiny.inputs("vqa")[0][0])
    expect(panel.locator("img")).to_be_visible()
    panel.get_by_label("Question").fill("Is it red?")
    panel.get_by_role("button", name="Run").click()
    expect(result).to_contain_text("Is it red?")
    panel, result = tab(page, "forecast")
    panel.locator("input[type=file]").set_input_files(tiny.inputs("forecast")[0])
    expect(panel.get_by_role("link")).to_be_visible()
    panel.get_by_role("button", name="Run").click()
    expect(result.locator("img")).to_be_visible()


def test_the_lab_s_sliders_move_the_gradient(page):
    panel, result = tab(page, "lab")
    expect(result).to_contain_text("γ is 0.90")
    panel.get_by_role("spinbutton").first.fill("0.5")
    expect(result).to_contain_text("γ is 0.50")
    panel.get_by_label("linear").check()
    expect(result).to_contain_text("With linear, the error changes by a factor of 1.00")
