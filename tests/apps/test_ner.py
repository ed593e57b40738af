from itertools import product

import numpy as np
import pytest

from rnnsuite.datamodules.codecs.text.features import WORD_TAGGER


def test_offsets_index_the_text_as_given(model):
    text = "🎉  Grace Novak\r\nlived in Ze\u0301ro\u00a0, and in  London."
    entities = model("ner").predict(text).entities
    assert {"Grace Novak", "London"} <= {entity.text for entity in entities}
    assert all(text[entity.start : entity.end] == entity.text for entity in entities)


@pytest.mark.parametrize("ending", [". ", " and "])
def test_a_long_text_is_tagged_to_its_end_with_no_entity_doubled(model, ending):
    text = f"Grace Novak lived in London{ending}" * 700
    starts = [entity.start for entity in model("ner").predict(text).entities if entity.text == "Grace Novak"]
    assert starts == list(range(0, len(text), len(text) // 700))


def test_no_entity_runs_across_the_lines_of_a_list(model):
    entities = model("ner").predict("Grace Novak\nOmar Patel\r\n\r\nKeiko Ito").entities
    assert entities and not any("\n" in entity.text for entity in entities)


def test_an_entitys_score_is_its_share_of_all_legal_taggings(model):
    tagger, tokens = model("ner"), ["Zuba", "Lantern", "Oslo"]
    batch = WORD_TAGGER.collate([WORD_TAGGER.encode(tokens, tagger.codecs)])
    emissions = tagger.run("forward", lengths=batch.pop("words_lengths"), **batch)[0]
    start, moves, end = tagger.run("potentials")
    weights = {
        (a, b, c): np.exp(
            np.float64(start[a] + moves[a, b] + moves[b, c] + end[c] + emissions[range(3), (a, b, c)].sum())
        )
        for a, b, c in product(range(len(start)), repeat=3)
    }
    (found,) = tagger.tag([tokens])
    assert found
    for span, score in found:
        mass = sum(weight for path, weight in weights.items() if weight and span in tagger.codecs["tags"].decode(path))
        assert score == pytest.approx(mass / sum(weights.values()), rel=1e-3)


def test_a_notebook_shows_entities_with_the_text_escaped(model):
    page = model("ner").predict("<script>x</script> Grace Novak lived in London.")._repr_html_()
    assert "<script>" not in page and "&lt;" in page and "<mark" in page
