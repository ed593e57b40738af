"""Handwriting on paper, read back from the files as a printer or a plotter would."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import rnnsuite

SVG = "{http://www.w3.org/2000/svg}"
TEXT = "we had a wonderful time and hope to see you again very soon"


@pytest.fixture(scope="module")
def writer():
    return rnnsuite.load("shipped:handwriting")


def drawn(writer, path, text=TEXT, **options):
    writer.draw([writer.predict(text, **options)], path)
    return ElementTree.parse(path).getroot()


def points(root):
    return np.array([at.split(",") for path in root.iter(f"{SVG}path") for at in path.get("d")[1:].split()], float)


@pytest.mark.parametrize(
    ("options", "size"), [({"paper": "A5"}, (148, 210)), ({"paper": "90x130", "landscape": True}, (130, 90))]
)
def test_a_page_has_its_size_and_margins_and_nothing_but_ink(writer, tmp_path, options, size):
    root = drawn(writer, tmp_path / "a.svg", margin=15, ink="DarkRed", **options)
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == tuple(
        each.format(*size) for each in ("{}mm", "{1}mm", "0 0 {} {}")
    )
    assert root.find(f"{SVG}rect") is None and root.find(f"{SVG}g").get("stroke") == "#8b0000"
    assert (
        points(root).min() == pytest.approx(15, abs=0.01) and (points(root).max(axis=0) <= np.subtract(size, 15)).all()
    )


def test_letters_and_lines_have_their_millimetres(writer, tmp_path):
    y = points(
        drawn(writer, tmp_path / "a.svg", "cosmos avenue\ncosmos avenue", paper="a4", letter_height=5, line_spacing=30)
    )[:, 1]
    first, second = y[y < y.mean()], y[y > y.mean()]
    assert np.ptp(np.quantile(first, [0.03, 0.97])) == pytest.approx(5, rel=0.25)
    assert np.median(second) - np.median(first) == pytest.approx(30, abs=1.5)


def test_lines_are_centred_or_end_at_the_right_margin(writer, tmp_path):
    centred, right = (
        points(drawn(writer, tmp_path / "a.svg", "hello", paper="a4", margin=20, align=align))[:, 0]
        for align in ("center", "right")
    )
    assert (centred.min() + centred.max()) / 2 == pytest.approx(105, abs=0.1)
    assert right.max() == pytest.approx(190, abs=0.1)


def test_what_overflows_goes_on_further_pages_and_nothing_is_lost(writer, cli, tmp_path):
    options = ["--paper", "70x28", "--margin", "5"]
    said = cli("predict", "shipped:handwriting", TEXT, *options, "--output", tmp_path / "card.svg").err
    pages = [ElementTree.parse(path).getroot() for path in tmp_path.glob("card*.svg")]
    assert (
        f"Wrote {len(pages)} pages" in said and (tmp_path / "card-2.svg").exists() and not list(tmp_path.glob(".*.svg"))
    )
    assert all((points(page).max(axis=0) <= [65, 23]).all() for page in pages)
    result = writer.predict(TEXT, paper="70x28", margin=5)
    assert sum(len(list(page.iter(f"{SVG}path"))) for page in pages) == len(result.strokes)
    writer.draw([result], tmp_path / "card.pdf")
    boxes = re.findall(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", (tmp_path / "card.pdf").read_bytes())
    np.testing.assert_allclose(np.array(boxes, float) * 25.4 / 72, [[70, 28]] * len(pages), atol=0.01)


def test_a_png_prints_at_the_papers_size_and_may_be_transparent(writer, tmp_path):
    writer.draw([writer.predict("hello", paper="50x30", background="none")], tmp_path / "a.png")
    picture = Image.open(tmp_path / "a.png")
    np.testing.assert_allclose(np.divide(picture.size, picture.info["dpi"]) * 25.4, [50, 30], atol=0.1)
    assert picture.getchannel("A").getextrema() == (0, 255)


def test_an_animation_draws_one_stroke_after_another(writer, tmp_path):
    paths = drawn(writer, tmp_path / "a.svg", animate=True).iter(f"{SVG}path")
    starts, lasts = np.array([re.findall(r"([\d.]+)s", path.get("style")) for path in paths], float).T
    assert starts[0] == 0 and (starts[1:] > starts[:-1] + lasts[:-1]).all()
    with pytest.raises(rnnsuite.UsageError, match="Only SVG is animated"):
        writer.draw([writer.predict("a", animate=True)], tmp_path / "a.png")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"paper": "a44"}, "There is no paper 'a44'"),
        ({"paper": "a6", "margin": 50}, "no room for a line"),
        ({"paper": "a6", "letter_height": 13}, "'wonderful' is .* mm wide"),
        ({"margin": 0}, "with --paper"),
        ({"ink": '"><script>'}, "ink must be a colour"),
    ],
)
def test_a_page_that_cannot_be_says_why(writer, options, cause):
    with pytest.raises(rnnsuite.UsageError, match=cause):
        writer.predict("wonderful", **options)
