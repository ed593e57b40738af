"""Files into the page, and out of it."""

import csv
import io
import json
from pathlib import Path

import av
import httpx
import numpy as np
import pysubs2
from playwright.sync_api import expect
from praatio.textgrid import openTextgrid
from pympi.Elan import Eaf
from python_calamine import CalamineWorkbook

import rnnsuite
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.serving.page import run
from tests import tiny
from tests.serving.tabs import CLIP, Tab


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_table_shows_its_progress_and_first_rows_and_is_downloaded_whole(visit, trained, monkeypatch):
    model, texts = (
        rnnsuite.load(trained("sentiment")),
        [f"=film {n} was {'dull' if n % 2 else 'fun'}" for n in range(1200)],
    )
    table = tiny.write_csv(
        Path("my <b>rows.csv"), [("first", "second", "id"), *((t, t, n) for n, t in enumerate(texts))]
    )
    expected, seen, infer = model.predict(texts), [], model.infer

    def waiting(prepared, options):
        while prepared[0].given == texts[128] and not seen:
            infer(prepared[:1], options)
        return infer(prepared, options)

    monkeypatch.setattr(model, "infer", waiting)
    with visit({"m": model}) as page:
        tab = Tab(page, "m")
        expect(tab.upload(table)).to_contain_text(
            "The columns are 'first', 'second', 'id'. Say which, as with “Column”"
        )
        expect(tab.panel.locator(".upload")).to_contain_text("my <b>rows.csv")
        tab["Column"].fill("second")
        tab["Column"].press("Enter")
        tab.shows("128 of 1,200 done")
        seen.append(True)
        tab.shows("the first 20 of 1,200 rows")
        expect(tab.result.locator("tr")).to_have_count(20)
        rows = rows_of(path := tab.download("CSV"))
        assert path.name == "my _b_rows-sentiment.csv" and [row["second"] for row in rows] == [f"'{t}" for t in texts]
        assert [row["predicted_label"] for row in rows] == [each.label for each in expected]
        sheet = CalamineWorkbook.from_path(tab.download("Excel")).get_sheet_by_index(0).to_python()
        assert [row[1] for row in sheet] == ["second", *texts]

        link = tab.result.get_by_role("link", name="CSV").evaluate("each => each.href")
        own = {each["name"]: each["value"] for each in page.context.cookies()}
        assert httpx.get(link, cookies=own, trust_env=False).status_code == 200
        with httpx.Client(trust_env=False) as other:
            assert other.get(link).status_code == 404
            assert other.get(page.url).cookies and other.get(link).status_code == 404
        expect(tab.run("A dull book.").locator(".bar")).to_have_count(2)
        expect(tab.panel.locator(".upload")).not_to_contain_text("rows.csv")


def test_a_misread_file_is_mended_by_its_controls_and_limits_hold(visit, trained, monkeypatch, pytestconfig):
    monkeypatch.setattr(run, "MOST_ROWS", 50)
    with visit({"tree": trained("tree")}) as page:
        tab = Tab(page, "tree")
        expect(tab.upload(("a.txt", "café was good\n((a film\n".encode("cp1252")))).to_contain_text("with “Encoding”")
        tab["Encoding"].fill("cp1252")
        tab["Encoding"].press("Enter")
        tab.shows("1 of 2 inputs could not be used. The first: a.txt:2")
        good, bad = map(json.loads, tab.download("JSON Lines").read_text(encoding="utf-8").splitlines())
        assert good["text"] == "café was good" and bad["error"].startswith("a.txt:2")
        expect(tab.upload(("b.txt", b"good\n" * 51))).to_contain_text("over the limit of 50 inputs")
        expect(tab.upload(("c.txt", b" " * 32_000_001))).not_to_contain_text("50")
        expect(tab.panel.locator(".upload")).to_contain_text("over the limit of 32 MB")


def as_webm(clip):
    samples = np.concatenate(list(stream_audio(Media(str(clip)))))
    with av.open(file := io.BytesIO(), "w", format="webm") as container:
        stream, frame = (
            container.add_stream("libopus", rate=48_000),
            av.AudioFrame.from_ndarray(samples[None], "flt", "mono"),
        )
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def test_a_recording_gives_subtitles_and_tiers_and_a_pasted_text_is_aligned(visit):
    with visit({"speech": "speech"}) as page:
        tab, heard = Tab(page, "speech"), rnnsuite.load("speech").predict(CLIP).text
        tab.press("Run")
        tab.shows("There is no audio yet")
        in_webm = rnnsuite.load("speech").predict(webm := as_webm(CLIP)).text
        expect(tab.upload(("my clip.webm", webm)).locator("pre")).to_have_text(in_webm)
        assert "two four" in in_webm
        assert [each.text for each in pysubs2.load(tab.download("Subtitles (SRT)"))] == [in_webm]
        elan = Eaf(str(tab.download("ELAN")))
        assert elan.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./my%20clip.webm"
        assert str(Path.cwd()) not in str(elan.get_linked_files())
        tab["What is said"].fill("Two, four,\nsix, eight!")
        tab.press("Run")
        tab.shows("six, eight!")
        words = openTextgrid(tab.download("TextGrid"), includeEmptyIntervals=False).getTier("words").entries
        assert [each.label for each in words] == ["Two,", "four,", "six,", "eight!"]
        tab["What is said"].fill("")
        expect(tab.upload(("notes.wav", b"no sound"))).to_contain_text("not a recording")
        assert "eight" not in tab.result.inner_text() and "--" not in tab.result.inner_text()
        tab.upload(CLIP)
        tab.shows(heard)
        tab.press("Remove")
        expect(tab.result).not_to_contain_text(heard)


def test_pictures_of_any_name_get_a_caption_or_our_own_message(visit, trained, pytestconfig):
    heic = next((pytestconfig.rootpath / "tests/datamodules").rglob("*.heic")).read_bytes()
    with visit({"caption": (model := rnnsuite.load(trained("caption")))}) as page:
        tab = Tab(page, "caption")
        tab.upload(("p.heic", heic), ("IMG_0001.HEIC", heic), ("no.jpg", b"only words"))
        expect(tab.result.locator("h3")).to_have_text(["p.heic", "IMG_0001.HEIC", "no.jpg"])
        assert tab.result.locator("pre").last.inner_text().endswith(model.predict(Media("a", heic)).caption)
        expect(tab.result.get_by_role("alert").last).to_contain_text("no.jpg")
        assert [bool(row["predicted_caption"]) for row in rows_of(tab.download("CSV"))] == [True, True, False]
        tab.press("test-000.png")
        expect(tab.panel.locator(".upload img")).to_be_visible()


def test_each_of_two_tables_or_files_of_graphs_gets_its_result_by_name(visit, trained):
    with visit({app: trained(app) for app in ("forecast", "graph")}) as page:
        for app in "forecast", "graph":
            tab, files = Tab(page, app), [Path(each) for each in tiny.inputs(app)[:2]]
            expect(tab.upload(*files).locator("h3")).to_have_text([each.name for each in files])
            expect(tab.result.locator("table")).to_have_count(2)
            assert {row["file"] for row in rows_of(tab.download("CSV"))} == {each.name for each in files}
        tab.upload(("nodes.csv", b"id,atom,colour\n1,C,red\n2,N,blue\n"), ("edges.csv", b"source,target\n1,2\n"))
        expect(tab.result.locator("h3")).to_have_text(["nodes.csv, edges.csv"])
        expect(tab.result.locator(".notice").first).to_contain_text("colour")
        tab = Tab(page, "forecast")
        tab["Steps to forecast"].fill("300")
        tab.press("test.csv")
        tab.shows("300 rows")
        assert len(rows_of(tab.download("CSV"))) == 300 and tab.result.locator("img").count() == 1
