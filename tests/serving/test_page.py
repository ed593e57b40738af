"""What the page shows for what is typed or set."""

import base64
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import rnnsuite
from tests import tiny
from tests.serving.tabs import CLIP, Tab


def colour(element, name):
    """Its red, green and blue, from 0 to 1."""
    found = element.evaluate(f"each => getComputedStyle(each).{name}")
    return [int(each) / 255 for each in re.findall(r"\d+", found)[:3]]


def contrast(one, other):
    """As WCAG 2 defines it."""
    linear = [[c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in each] for each in (one, other)]
    dark, light = sorted(0.2126 * red + 0.7152 * green + 0.0722 * blue for red, green, blue in linear)
    return (light + 0.05) / (dark + 0.05)


def test_entities_differ_plainly_and_can_be_redacted_and_markup_stays_text(visit):
    with visit({"ner": "ner"}) as page:
        tab = Tab(page, "ner")
        result = tab.run("Ada Lovelace of Siemens is German, and lives in London. <b id=own>${6*7} {{x}}</b> a@b.org")
        expect(result.locator("mark").first).to_have_text("Ada Lovelace PER")
        tab.shows("${6*7} {{x}}</b>")
        assert not page.locator("#own").count()
        assert page.evaluate("window.gradio_config.analytics_enabled") is False
        colours = [colour(each, "backgroundColor") for each in result.locator("mark").all()[:4]]
        gaps = [max(abs(a - b) for a, b in zip(x, y, strict=True)) for n, x in enumerate(colours) for y in colours[:n]]
        assert len(gaps) == 6 and min(gaps) > 0.25
        tab["Redact them"].check()
        tab["email"].check()
        tab.shows(re.compile(r"\[PER\] of \[ORG\].*\[EMAIL\]"))
        tab.shows("Every download but Text also holds the original")
        assert "Lovelace" not in tab.download("Text").read_text(encoding="utf-8")


def test_a_tab_says_what_its_model_knows_and_has_examples_evidence_and_warnings(visit):
    with visit({"sentiment": "sentiment", "speech": "speech"}) as page:
        tab, card = Tab(page, "sentiment"), rnnsuite.info("sentiment")["card"]
        expect(tab.panel.locator(".about")).to_contain_text(card["limits"][:40])
        expect(tab.panel.locator(".about")).to_contain_text("Labels: negative, positive.")
        tab.press("A warm, funny")
        expect(tab.result.locator(".bar")).to_contain_text(["✓ positive", "negative"])
        widths = [each.bounding_box()["width"] for each in tab.result.locator(".bar i").all()]
        assert widths[0] > 5 * widths[1] and tab["Text"].input_value().startswith("A warm")
        tab["Highlight the words that decide it"].check()
        expect(tab.result.locator("mark").first).to_contain_text("+")
        expect(tab.run("La soupe était froide et le serveur impoli.").locator(".notice")).to_contain_text("unlike")
        tab = Tab(page, "speech")
        tab.press("numbers.ogg")
        tab.shows(rnnsuite.load("speech").predict(CLIP).text)
        for name in "first.ogg", "second.ogg":
            expect(tab.upload((name, Path(tiny.inputs("speech")[0]).read_bytes())).locator("h3")).to_have_text(name)
            expect(tab.result.locator(".notice")).to_contain_text("use the model speech-english")


def test_the_chosen_labels_of_several_are_marked_and_come_first(visit, tmp_path):
    rows = [{"text": f"{a} and {b}", "labels": [a, b]} for a in "abcdef" for b in "ghijkl"] * 3
    model = rnnsuite.load(rnnsuite.train("sentiment", rows, out=tmp_path / "run", epochs=12))
    chosen = model.predict("c and k").labels
    with visit({"topics": model}) as page:
        result = Tab(page, "topics").run("c and k")
        expect(result.locator(".bar")).to_have_count(12)
        names = result.locator(".bar span:first-child").all_text_contents()
        assert chosen and sorted(names[: len(chosen)]) == [f"✓ {each}" for each in sorted(chosen)]
        assert "".join(names).count("✓") == len(chosen)
        assert not page.locator(".examples button").count()


def test_a_new_request_drops_the_one_at_work_and_a_failed_one_leaves_no_old_result(visit, trained, monkeypatch):
    model, began, dropped = rnnsuite.load(trained("translate")), threading.Event(), threading.Event()
    infer = model.infer

    def working(prepared, options):
        try:
            while prepared[0].given == "endless":
                began.set()
                infer(prepared, options)
        except rnnsuite.Error:
            dropped.set()
            raise
        return infer(prepared, options) if prepared[0].given != "break" else 1 / 0

    monkeypatch.setattr(model, "infer", working)
    with visit({"translate": model}) as page:
        tab, text = Tab(page, "translate"), tiny.inputs("translate")[0]
        expect(tab.run("endless").get_by_role("progressbar")).to_be_visible()
        assert began.wait(30)
        expect(tab.run(text).locator("pre")).to_have_text(model.predict(text).translation)
        assert dropped.wait(30)
        expect(tab.run("break")).to_have_text("The server failed on this request. Its log has the cause.")
        began.clear(), dropped.clear(), tab.run("endless")
        expect(tab.result.get_by_role("progressbar")).to_be_visible()
        assert began.wait(30)
        page.goto("about:blank")
        assert dropped.wait(60)


def test_ten_lines_are_translated_above_their_attention_and_keep_their_lines(visit):
    lines = [f"{number} Kinder spielen am Strand." for number in range(11, 21)]
    with visit({name: name for name in ("translate", "pos", "segment")}) as page:
        tab = Tab(page, "translate")
        expect(tab.run("\n".join(lines)).locator("img")).to_be_visible()
        assert tab.result.locator("pre").bounding_box()["y"] < min(400, tab.result.locator("img").bounding_box()["y"])
        assert len(tab.download("Text").read_text(encoding="utf-8").splitlines()) == 10
        for name, text, shown in (
            ("pos", "We walk.\nThey run.", "p:has(mark)"),
            ("segment", "他去。\n我喜欢音乐", "pre"),
        ):
            assert Tab(page, name).run(text).locator(shown).inner_text().count("\n") == 1


def test_a_dialogue_keeps_its_turns_until_it_is_started_again(visit, trained, monkeypatch):
    model, histories = rnnsuite.load(trained("dialogue")), []
    infer = model.infer
    monkeypatch.setattr(
        model, "infer", lambda prepared, options: histories.extend(prepared) or infer(prepared, options)
    )
    with visit({"dialogue": model}) as page:
        tab = Tab(page, "dialogue")
        expect(tab.run("Can I have some tea?").locator(".turn")).to_have_count(2)
        expect(tab["Text"]).to_have_value("")
        tab.press("Make it large")
        expect(tab.result.locator(".turn")).to_have_count(4)
        assert histories[-1] == tab.result.locator(".turn").all_text_contents()[:3]
        tab.press("Start a new conversation")
        expect(tab.result.locator(".turn")).to_have_count(0)
        expect(tab.run("Hello!").locator(".turn")).to_have_count(2)
        assert histories[-1] == ["Hello!"]


def test_any_number_gives_a_run_or_names_its_field_and_the_keyboard_moves_a_slider(visit):
    model = rnnsuite.load("poems")
    with visit({"poems": model}) as page:
        tab = Tab(page, "poems")
        tab["Seed"].fill("1234")
        tab.run("春風")
        tab.shows(model.predict("春風", seed=1234).text)
        tab["Seed"].fill("")
        tab.shows(model.predict("春風").text)
        tab["Seed"].fill("-3")
        expect(tab.result).to_have_text("“Seed” must be at least 0, not -3.")
        tab["Seed"].fill("2")
        tab.panel.get_by_role("slider").first.press("ArrowRight")
        tab.shows(model.predict("春風", seed=2, temperature=0.75).text)
        tab.panel.get_by_label("number input for Temperature").fill("7")
        expect(tab.result).to_have_text("“Temperature” must be from 0 to 2, not 7.")

        tab = Tab(page, "lab")
        tab.shows("γ is 0.90")
        tab.panel.get_by_role("spinbutton").first.fill("0.5")
        tab.shows("γ is 0.50")
        distance = tab.panel.get_by_label("number input for Distance in time")
        distance.fill("1")
        tab.shows("“Distance in time” must be from 5 to 300, not 1.")
        distance.press_sequentially("50")
        tab["linear"].check()
        tab.shows("With linear, the error changes by a factor of 1.00")


def test_enter_asks_a_question_about_a_picture(visit, trained):
    with visit({"vqa": trained("vqa")}) as page:
        tab = Tab(page, "vqa")
        expect(tab.upload(tiny.inputs("vqa")[0][0])).to_contain_text("There is no question. Give one with “Question”.")
        tab["Question"].fill("Is it red?")
        tab["Question"].press("Enter")
        tab.shows("Is it red?")
        tab.press("What colour is it?")
        tab.shows("test-000.png: What colour is it?")


def test_a_wide_tree_keeps_readable_labels_unless_it_is_shrunk(visit, trained):
    with visit({"tree": trained("tree")}) as page:
        tab = Tab(page, "tree")
        picture = tab.run(" ".join(["the film was dull"] * 5)[:-5]).locator("img")
        scale = "each => each.width / each.naturalWidth"
        expect(picture).to_be_visible()
        assert picture.evaluate(scale) > 0.85 and page.evaluate("document.body.scrollWidth <= innerWidth")
        tab["Shrink to fit"].check()
        assert picture.evaluate(scale) < 0.6


def test_handwriting_follows_its_style_and_its_page(visit):
    model = rnnsuite.load("handwriting")
    with visit({"handwriting": model}) as page:
        tab, drawn = Tab(page, "handwriting"), []
        tab.run("a quick fox")
        for style in model.named_values["style"][:2]:
            tab[style].check()
            svg = model.predict("a quick fox", style=style)._repr_svg_()
            drawn.append(f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}")
            expect(tab.result.locator("img")).to_have_attribute("src", drawn[-1])
        assert len(set(drawn)) == 2 and tab.download("PNG").read_bytes().startswith(b"\x89PNG")
        tab.press("The page")
        tab["Margin in mm"].fill("60")
        tab.shows("“Margin in mm” is for a sheet of paper. Choose one with “Paper”.")
        tab["a6"].check()
        tab.shows("Lower “Margin in mm” or “Letter height in mm”.")
        tab["Margin in mm"].fill("")
        assert 'width="105mm"' in tab.download("SVG").read_text(encoding="utf-8")
        tab["Line spacing in mm"].fill("70")
        expect(tab.run("one\ntwo\nthree").locator("img")).to_have_count(2)
        assert tab.download("SVG").name == "handwriting.zip" and tab.download("PDF").name == "handwriting.pdf"
        tab["Animate the SVG"].check()
        expect(tab.result.locator("img").first).to_have_attribute("src", re.compile(".+"))
        page.wait_for_function("atob(document.querySelector('.result img')?.src.split(',')[1] ?? '').includes('@key')")
        tab.result.get_by_role("link", name="PNG").click()
        tab.shows("Only SVG is animated.")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_errors_are_readable_and_results_are_announced(visit, trained, scheme):
    with visit({"tree": trained("tree")}, color_scheme=scheme) as page:
        result = Tab(page, "tree").run("((a film")
        background = colour(page.locator("body"), "backgroundColor")
        assert (sum(background) < 1) == (scheme == "dark")
        assert contrast(colour(result.get_by_role("alert"), "color"), background) > 4.5
        expect(result).to_have_attribute("aria-live", "polite")
