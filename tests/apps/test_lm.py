import json
import math
from collections import Counter

import numpy as np
import pytest
import torch

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.lm import LmConfig, LmDataModule, LmModule
from rnnsuite.datamodules.codecs.text.units import Units
from rnnsuite.models.layers.decoder import TiedEmbedding
from rnnsuite.models.search.autoregressive import Sampling
from tests import tiny

EXAMPLE = apps.get("lm").example
TEXT = (EXAMPLE / "dev.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def model(trained):
    return rnnsuite.load(trained("lm"))


def stepwise_nats(model, tokens):
    """The chain rule, one token at a time."""
    network, state, nats = model.run.network, model.run.network.start(torch.ones(1)), []
    with torch.no_grad():
        for before, token in zip([model.codecs["units"].start, *tokens], tokens, strict=False):
            scores, state = network.step(torch.tensor([before]), state)
            nats.append(-scores[0, token].item())
    return nats


def test_scores_follow_the_chain_rule_over_the_whole_file(model):
    nats = stepwise_nats(model, model.codecs["units"].encode(TEXT).tolist())
    scored = rnnsuite.evaluate(model, EXAMPLE / "dev.txt")
    assert len(nats) == len(TEXT) > 3000
    assert scored.metrics == pytest.approx(
        {"perplexity": math.exp(np.mean(nats)), "bits_per_character": np.mean(nats) / math.log(2)}, rel=1e-3
    )
    assert model.predict(TEXT[:40], score=True).perplexity == pytest.approx(math.exp(np.mean(nats[:40])), rel=1e-3)


def test_an_n_gram_stands_beside_every_perplexity(trained, model):
    assert "7-gram of the training data" in trained("lm").remarks[0]
    with_train, alone = (rnnsuite.evaluate(model, data).baseline for data in (EXAMPLE, EXAMPLE / "test.txt"))
    assert "training data" in with_train["method"] and "each half" in alone["method"]
    assert 1 < with_train["score"] < alone["score"] < 5


def test_each_lane_goes_on_where_it_stopped_and_its_state_with_it():
    data = LmDataModule(EXAMPLE, batch_size=4, steps=20)
    module = LmModule(LmConfig(**tiny.MODELS["lm"], dropout=0))
    module.fit_to(data)
    batches = list(data.train_dataloader())
    rows = torch.cat([batch["tokens"][:, 1:] for batch in batches], dim=1)
    text = (EXAMPLE / "train.txt").read_text(encoding="utf-8")
    read = "".join(module.codecs["units"].names[token] for token in rows.flatten())
    assert len(text) <= len(read) < len(text) + 82 and read in f"\n{text}" * 3

    torch.manual_seed(1)
    module.loss(batches[0])
    carried = module.loss(batches[1])
    both = torch.cat([batches[0]["tokens"], batches[1]["tokens"][:, 1:]], dim=1)
    features, _ = module.network(both[:, :-1], torch.full((4,), 40))
    assert carried.item() == pytest.approx(
        module.network.embedding.surprise(features, both[:, 1:])[:, 20:].mean().item()
    )


@pytest.mark.parametrize("unit", ["characters", "words", "subwords"])
def test_tokens_spell_the_text_again(unit):
    text = "The old owl, who isn't sleepy, flew home.\nSo did 我们.\n\nThe end!\n"
    units = Units.fit([text] * 3, unit, False, None, None)
    tokens = units.encode(text).tolist()
    spelled = b"".join(map(units.spell, [units.start, *tokens], tokens)).decode()
    assert spelled == (text.replace("did 我", "did我") if unit == "words" else text)


def test_text_that_is_already_split_keeps_its_own_words():
    units = Units.fit([" mr. <unk> 's $ N u.s. deal \n"], "words", False, None, None)
    assert [units.names[row] for row in units.encode("mr. vinken 's u.s.\n")] == ["mr.", "<unk>", "'s", "u.s.", "\n"]


@pytest.mark.parametrize(
    ("sampling", "shares"),
    [
        (Sampling(1), [0.5, 0.3, 0.15, 0.05]),
        (Sampling(0.5), np.array([25, 9, 2.25, 0.25]) / 36.5),
        (Sampling(0), [1, 0, 0, 0]),
        (Sampling(1, top_k=2), [0.625, 0.375, 0, 0]),
        (Sampling(1, top_p=0.9), np.array([0.5, 0.3, 0.15, 0]) / 0.95),
    ],
)
def test_tokens_are_drawn_by_their_narrowed_probabilities(sampling, shares):
    rng, order = np.random.default_rng(0), [3, 0, 4, 1]
    scores = np.full(5, -np.inf)
    scores[order] = np.log([0.5, 0.3, 0.15, 0.05])
    drawn = Counter(sampling.choose(scores, rng) for _ in range(4000))
    assert [drawn[token] / 4000 for token in order] == pytest.approx(shares, abs=0.025) and not drawn[2]


def test_a_seed_repeats_a_text_and_a_repeated_prompt_does_not(model, trained, cli):
    first, second = model.predict(["The ", "The "], length=40)
    assert first.text.startswith("The ") and len(first.text) == 44 and first != second
    assert model.predict("The ", length=40) == first != model.predict("The ", length=40, seed=5)
    parts = list(model.stream("The ", length=40))
    assert len(parts) == 41 and "".join(parts) == first.text
    assert cli("predict", trained("lm").folder, "The ", "--length", 40, "--stream").out == f"{first.text}\n"


def test_documents_are_learned_whole_and_end_by_themselves(tmp_path):
    rows = [{"title": f"no. {n}", "paragraphs": ["ab", "cd"]} for n in range(60)]
    (path := tmp_path / "poems.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    run = rnnsuite.train(
        "lm", path, dev=path, out=tmp_path / "run", epochs=4, learning_rate=0.02, model=tiny.MODELS["lm"]
    )
    assert rnnsuite.load(run).predict("", temperature=0).text == "ab\ncd"


@pytest.mark.parametrize("unit", ["words", "subwords"])
def test_a_model_of_words_grows_when_fine_tuned_and_keeps_its_unit(tmp_path, unit):
    settings = {"trainer": {"max_steps": 2}}
    base = rnnsuite.train("lm", out=tmp_path / "base", model=tiny.MODELS["lm"] | {"unit": unit}, **settings)
    (path := tmp_path / "new.txt").write_text("Der Bär schläft gern.\n" * 100, encoding="utf-8")
    tuned = rnnsuite.finetune(base, path, out=tmp_path / "tuned", **settings)
    before, after = (rnnsuite.load(run).codecs["units"].names for run in (base, tuned))
    assert after[: len(before)] == before and any("ä" in name for name in after[len(before) :])
    with pytest.raises(rnnsuite.Error, match=f"The base reads {unit}"):
        rnnsuite.finetune(base, path, model={"unit": "characters"})


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_running_text_is_read_exactly_whatever_its_line_ends_and_holds_out_its_end(tmp_path, end):
    text = TEXT + "word " * 3000 + "x" * 4999 + "\nThe end"
    (tmp_path / "a.txt").write_bytes(text.replace("\n", end).encode("utf-8-sig"))
    data = LmDataModule(tmp_path / "a.txt")
    train, dev = ("".join(record.text for record in data.records(split)) for split in ("train", "dev"))
    assert train + dev == text and dev.endswith("The end") and len(data.records("train")) > 20


def test_running_text_has_no_limit_on_a_line(tmp_path):
    (tmp_path / "a.txt").write_text("word " * 3_300_000, encoding="utf-8")
    assert sum(len(record.text) for record in LmDataModule(tmp_path / "a.txt").corpus.records("all")) == 16_500_000


def test_a_growing_prefix_has_the_probability_of_its_text(model):
    prefixes, nats = model.prefixes(), stepwise_nats(model, model.codecs["units"].encode("the owl\n").tolist())
    assert prefixes.log_prob("the o", False) == pytest.approx(-sum(nats[:5]), abs=1e-3)
    assert prefixes.log_prob("the owl", True) == pytest.approx(-sum(nats), abs=1e-3)


def test_a_language_model_steers_the_speech_search(trained, cli, tmp_path):
    rows = [{"text": "one one"}] * 40
    run = rnnsuite.train(
        "lm", rows, dev=rows, out=tmp_path / "lm", epochs=4, learning_rate=0.02, model=tiny.MODELS["lm"]
    )
    speech, clip = trained("speech").folder, tiny.inputs("speech")[0]
    assert cli("predict", speech, clip, "--lm", run.folder, "--lm_weight", 10, "--beam", 32).out == "one one\n"
    assert cli("predict", speech, clip).out != "one one\n"
    assert "is a speech model" in cli("predict", speech, clip, "--lm", speech).err


def test_a_sampled_softmax_estimates_the_whole_one():
    torch.manual_seed(0)
    table, features = TiedEmbedding(6000, 8), torch.randn(2, 5, 8)
    expected, lengths = torch.randint(6000, (2, 5)), torch.tensor([5, 5])
    whole = torch.nn.functional.cross_entropy(table.logits(features).flatten(0, 1), expected.flatten()).item()
    sampled = [table.loss(features, expected, lengths, rare_share=0.1).item() for _ in range(40)]
    assert np.mean(sampled) == pytest.approx(whole, abs=0.02) and np.std(sampled) > 0.01
