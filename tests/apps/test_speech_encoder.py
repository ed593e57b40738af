"""Speech on a frozen encoder, its language model in fine-tuning, and transcripts that keep their spelling."""

import csv

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.speech.encoder import codec_of, network_of
from rnnsuite.apps.speech.predictor import SpeechPredictor
from rnnsuite.datamodules.codecs.speech import conditions
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.codecs.speech.denoising import without_noise
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.models.precision import exact_products
from tests.sounds import save_speech_encoder

EXAMPLE = apps.get("speech").example
CLIP = EXAMPLE / "numbers.ogg"
SAMPLES = np.concatenate(list(stream_audio(Media(str(CLIP)))))
SMALL = {"hidden_size": 8, "layers": 1}


def rows(split="dev", respell=str):
    with (EXAMPLE / f"{split}.csv").open(encoding="utf-8") as file:
        return [
            {"audio": str(EXAMPLE / audio), "text": respell(text)} for audio, text, *_ in list(csv.reader(file))[1:]
        ]


@pytest.fixture(scope="module", params=["wav2vec2", "whisper"])
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    model = SMALL | {"encoder": str(save_speech_encoder(folder / "encoder", request.param))}
    return rnnsuite.train("speech", rows(), dev=rows("test"), out=folder / "run", model=model, epochs=1)


def ours(folder, samples):
    with exact_products(), torch.no_grad():
        return network_of(codec_of(str(folder), [1, 2], 1, 1), str(folder))(torch.tensor(samples)[None])


def joined(states):
    return torch.cat([F.layer_norm(state, (16,)) for state in states[1:3]], dim=-1)


@pytest.mark.parametrize(
    "settings", [{}, {"conv_bias": True}, {"feat_extract_norm": "layer", "do_stable_layer_norm": True}]
)
def test_wav2vec2_gives_the_states_that_transformers_gives(tmp_path, settings):
    import transformers

    folder, samples = save_speech_encoder(tmp_path, "wav2vec2", **settings), SAMPLES[: 50 * 320]
    given = transformers.Wav2Vec2FeatureExtractor()(samples, sampling_rate=RATE, return_tensors="pt").input_values
    model = transformers.AutoModel.from_pretrained(folder, use_kernels=False).eval().requires_grad_(False)
    expected = model(F.pad(given, (40, 40)), output_hidden_states=True).hidden_states
    torch.testing.assert_close(ours(folder, samples), joined(expected), atol=2e-3, rtol=0)


def test_whisper_gives_the_states_that_transformers_gives_for_thirty_seconds(tmp_path):
    import transformers

    folder, samples = save_speech_encoder(tmp_path, "whisper", init_std=0.1), np.zeros(30 * RATE, np.float32)
    samples[RATE : RATE + len(SAMPLES)] = SAMPLES
    given = transformers.WhisperFeatureExtractor()(samples, sampling_rate=RATE, return_tensors="pt").input_features
    model = transformers.AutoModel.from_pretrained(folder, use_kernels=False).eval().requires_grad_(False)
    expected = model.encoder(given, output_hidden_states=True).hidden_states
    torch.testing.assert_close(ours(folder, samples), joined(expected), atol=2e-3, rtol=0)


@pytest.mark.parametrize("frames", [0, 1, 2381, 2382, 2383, 4001, 7000])
def test_a_long_clip_goes_through_in_windows_and_each_step_comes_out_once(tmp_path, frames):
    codec, widths = codec_of(str(save_speech_encoder(tmp_path, "wav2vec2")), [], 1, 1), []

    def read(samples):
        widths.append(samples.shape[1] // 320)
        return samples.reshape(1, -1, 320)[..., :1]

    numbered = np.repeat(np.arange(frames, dtype=np.float32) % 1000, 160).reshape(-1, 160)
    expected = np.pad(numbered[:, 0], (9, 9 + frames % 2))[::2]
    assert codec.encode(numbered, read)[:, 0].tolist() == expected.tolist() and max(widths) <= 1500


def test_the_checkpoint_holds_no_encoder_and_scores_as_in_training(run):
    assert not any("pretrained" in name for name in torch.load(run.checkpoint, weights_only=True)["state_dict"])
    assert rnnsuite.evaluate(run, rows("test")).metrics == pytest.approx(run.metrics)


def test_any_length_of_sound_gives_words_in_order_within_it(run):
    model = rnnsuite.load(run)
    for samples in (SAMPLES[:0], SAMPLES[:100], SAMPLES, np.tile(SAMPLES, 20)):
        times = [each for word in model.predict((samples, RATE)).words for each in (word.start, word.end)]
        assert [0, *times, len(samples) / RATE] == sorted([0, *times, len(samples) / RATE])


def test_fine_tuning_on_the_same_clips_encodes_none_again(run, tmp_path, monkeypatch):
    monkeypatch.setattr(SpeechPredictor, "encode", lambda *_: pytest.fail("encoded again"))
    data = apps.get("speech").datamodule_class()(rows(respell=lambda text: text + "é"), rows("test"))
    module = apps.get("speech").module_class().load_from_checkpoint(run.checkpoint)
    module.fit_to(data)
    assert len(data.examples("train")[1]) == 2 * len(rows()) and "é" in module.codecs["characters"]


def test_a_run_is_fine_tuned_and_resumed_with_no_other_flags(run, tmp_path):
    tuned = rnnsuite.finetune(run, rows(), dev=rows("test"), out=tmp_path / "run", epochs=1)
    assert rnnsuite.resume(tuned.folder, epochs=2).epochs == 2
    with pytest.raises(rnnsuite.UsageError, match=r"Leave out --model\.encoder_layers"):
        rnnsuite.finetune(run, rows(), out=tmp_path / "other", model={"encoder_layers": [1]})


def test_an_export_hears_the_same(run, tmp_path):
    exported = rnnsuite.load(rnnsuite.export(run, tmp_path / "export"))
    with exact_products():
        assert exported.predict(CLIP).text == rnnsuite.load(run).predict(CLIP).text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--model.encoder", "englsh"], "english"),
        (["--model.encoder", "BERT"], "not a speech encoder"),
        (["--model.encoder", "OURS", "--model.encoder_layers", "4"], "the layers 1 to 3"),
        (["--model.encoder_layers", "4"], "needs an encoder"),
        (["--model.ngram_text", "a.txt"], "Add --model.ngram"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(cli, bert, tmp_path, flags, cause):
    folders = {"BERT": bert, "OURS": save_speech_encoder(tmp_path / "encoder", "wav2vec2")}
    done = cli("train", "speech", *(folders.get(flag, flag) for flag in flags))
    assert done.status == 2 and cause in done.err and not (tmp_path / "runs").exists()


def test_the_flag_alone_names_the_encoder_for_any_language(cli):
    assert "encoder: multilingual" in cli("train", "speech", "--model.encoder", "--print_config").out


def test_noise_has_the_level_asked_for_and_a_telephone_its_band():
    def decibels(a, b):
        return 10 * np.log10(np.mean(a**2) / np.mean(b**2))

    noisy = conditions.with_noise(SAMPLES, 10, np.random.default_rng(0), slope=1)
    assert decibels(SAMPLES, noisy - SAMPLES) == pytest.approx(10, abs=0.01)
    tones = {hertz: np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE) for hertz in (80, 1000, 6000)}
    low, middle, high = (decibels(tone, conditions.band_limited(tone)) for tone in tones.values())
    assert low > 25 and abs(middle) < 0.5 and high > 25


def test_the_filter_takes_out_steady_noise_and_leaves_clean_speech():
    def level(samples):
        return 10 * np.log10(np.mean(samples**2))

    clean = np.tile(np.pad(SAMPLES, RATE // 4), 2)
    noisy = conditions.with_noise(clean, 5, np.random.default_rng(0))
    assert level(without_noise(noisy, 0.9) - clean) < level(noisy - clean) - 5
    assert level(without_noise(clean, 0.9) - clean) < level(clean) - 20
    np.testing.assert_allclose(without_noise(noisy, 1e-6), noisy, atol=1e-5)
    assert not without_noise(np.zeros(2 * RATE, np.float32), 0.9).any()


def test_other_conditions_keep_a_clip_s_length_and_its_timing():
    for seed in range(20):
        changed = conditions.in_other_conditions(SAMPLES, np.random.default_rng(seed))
        lag = np.correlate(np.abs(changed[::4]), np.abs(SAMPLES[800:-800:4])).argmax() - 200
        assert changed.shape == SAMPLES.shape and changed.dtype == np.float32 and abs(lag) < 80


def test_a_text_file_adds_the_sentences_that_the_model_can_spell(tmp_path):
    (text := tmp_path / "more.txt").write_text("Press, Otto!\nA zebra\n", encoding="utf-8")
    model = SMALL | {"ngram": 3, "ngram_text": str(text)}
    run = rnnsuite.train("speech", rows("train"), dev=rows(), out=tmp_path / "run", model=model, epochs=1)
    counts = rnnsuite.load(run).codecs["grams"].counts
    assert counts["tto"] == 1 and "ebr" not in counts and "sto" in counts


def test_fine_tuning_on_another_language_forgets_the_base_s_phrases(tmp_path):
    def foreign(text):
        return text.translate(str.maketrans("gostpdwn", "ŋaktlmbi"))

    run = rnnsuite.finetune("speech", rows("train", foreign), dev=rows("dev", foreign), out=tmp_path / "run", epochs=1)
    assert not any("help" in gram or "stop" in gram for gram in rnnsuite.load(run).codecs["grams"].counts)


def test_fine_tuning_keeps_the_language_model_only_if_dev_is_better_with_it(tmp_path):
    kept = set()
    for name, dev in {"misled": rows(respell=lambda text: "q"), "helped": rows()}.items():
        run = rnnsuite.finetune("speech", rows("train"), dev=dev, out=tmp_path / name, epochs=1)
        helps = rnnsuite.load(run).codecs["grams"].helps
        without = rnnsuite.evaluate(run, dev, lm_weight=0).metrics
        assert (
            (run.metrics["wer"], run.metrics["cer"]) < (without["wer"], without["cer"])
            if helps
            else run.metrics == without
        )
        assert any("language model" in line for line in run.remarks) != helps
        kept.add(helps)
    assert kept == {True, False}


def test_check_says_what_normalising_drops_and_verbatim_keeps_it(cli, tmp_path):
    (tmp_path / "abui.csv").write_text(f"audio,text\n{CLIP},ŋa:ŋ ka?a ma-lu !Xoo\n", encoding="utf-8")
    found = cli("check", "speech", "--data", "abui.csv", "--json").json()[0]
    assert [split["dropped"] for split in found["splits"].values()] == [dict.fromkeys(":?-!", 1)]
    assert any("--verbatim" in each["message"] and ": ? - !" in each["message"] for each in found["problems"])
    assert "drops these" in cli("check", "speech", "--data", "abui.csv").out
    assert "drops" not in cli("check", "speech", "--data", "abui.csv", "--verbatim").out


def test_a_verbatim_model_learns_and_is_scored_by_the_spelling(tmp_path):
    data = rows(respell=lambda text: text.replace("o", "O:").replace("p", "?p"))
    run = rnnsuite.train("speech", data, dev=data, out=tmp_path / "run", model=SMALL, epochs=1, verbatim=True)
    model = rnnsuite.load(run)
    assert {"O", ":", "?"} <= set(model.codecs["characters"].names) and "o" not in model.codecs["characters"]
    assert rnnsuite.evaluate(run, data).metrics == pytest.approx(run.metrics)
    assert set(model.predict(CLIP, words="gO:,nO:").text.split()) <= {"gO:", "nO:"}


@pytest.mark.parametrize("steps", [1, 49, 50, 51, 130])
def test_convolutions_in_tiles_give_what_transformers_gives_at_once(tmp_path, steps):
    import transformers

    folder, samples = (
        save_speech_encoder(tmp_path, "wav2vec2"),
        torch.tensor(SAMPLES[None, 3000:][:, : steps * 320 + 80]),
    )
    expected = transformers.AutoModel.from_pretrained(folder, use_kernels=False).feature_extractor(samples)
    tiled = network_of(codec_of(str(folder), [1], 1, 1), str(folder)).transformer.feature_extractor
    torch.testing.assert_close(tiled(samples), expected, atol=1e-4, rtol=1e-3)


def test_a_clip_is_heard_the_same_alone_and_beside_others(run, monkeypatch):
    model, clips = rnnsuite.load(run), [(SAMPLES[at : at + 9000 + at], RATE) for at in range(0, 9000, 1000)]
    clips.insert(3, (np.zeros(8000, np.float32), RATE))
    alone = [model.predict(clip, nbest=2) for clip in clips]
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    assert model.predict(clips, nbest=2) == alone and alone[3].text == ""
