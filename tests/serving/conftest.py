"""The page in real Chromium. Each test leaves a screenshot in its temporary folder."""

import shutil
import wave
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import rnnsuite
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media
from tests.servers import serving
from tests.serving.tabs import CLIP

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone plays the clip, over and over."""
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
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
def visit(browser, tmp_path, monkeypatch):
    """Serves models, and opens their page. The test fails if it asks another host, or is refused by its own."""
    monkeypatch.chdir(tmp_path)

    @contextmanager
    def visiting(models, serve=None, **settings):
        loaded = {name: each if hasattr(each, "predict") else rnnsuite.load(each) for name, each in models.items()}
        with serving(loaded, **serve or {}) as address:
            context = browser.new_context(**{"viewport": {"width": 1100, "height": 720}} | settings)
            page, faults = context.new_page(), []
            page.set_default_timeout(60_000)
            is_own = lambda url: urlsplit(url).scheme in ("data", "blob") or url.startswith(address)  # noqa: E731
            page.on("request", lambda request: is_own(request.url) or faults.append(request.url))
            page.on("response", lambda answer: answer.status < 402 or faults.append(f"{answer.status} {answer.url}"))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.goto(address)
            try:
                yield page
            finally:
                page.screenshot(path=tmp_path / "page.png", full_page=True)
                context.close()
            assert not faults

    return visiting
