"""`train ner` and `predict ner` on CoNLL-2003, beside Flair and spaCy."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import rnnsuite
from benchmarks.measure import Row, best_times
from benchmarks.peers.job import Json
from benchmarks.runs import TimedRun, ask_peer, find_corpus

# The work for each of `--seconds`.
STEPS, SENTENCES = 50, 500


def beside_flair_and_spacy(seconds: float) -> Iterator[Row]:
    if not (corpus := find_corpus("conll2003", "`train ner` and `predict ner`")):
        return
    ours = TimedRun(math.ceil(STEPS * seconds), lambda batch: batch["words_lengths"].sum())
    with TemporaryDirectory() as folder:
        model = rnnsuite.load(ours.train("ner", corpus, Path(folder), batch_size=32), device="cpu")
    dev = ours.data.records("dev")[: math.ceil(SENTENCES * seconds)]
    texts, words = [" ".join(record.tokens) for record in dev], sum(len(record.tokens) for record in dev)
    (our_seconds,) = best_times(lambda: model.predict(texts), seconds=0)
    found = sum(len(result.entities) for result in model.predict(texts))

    job = _job(ours, texts)
    flair = ask_peer("flair_ner", job)
    yield Row(
        f"`train ner`, CoNLL-2003, {ours.parameters:,} parameters",
        f"{ours.clock.rate():,.0f} words/s",
        f"Flair, {flair['parameters']:,} parameters",
        f"{flair['train_rate']:,.0f} words/s",
        ours.clock.rate() / flair["train_rate"],
    )
    spacy = ask_peer("spacy_ner", job)
    marked = sum(len(record.spans) for record in dev)
    for peer, theirs in [("Flair", flair), (f"spaCy, `n_process={spacy['processes']}`", spacy)]:
        yield Row(
            f"`predict ner`, text with {marked:,} entities, finds {found:,}",
            f"{words / our_seconds:,.0f} words/s",
            f"{peer}, finds {theirs['entities']:,}",
            f"{words / theirs['predict_seconds']:,.0f} words/s",
            theirs["predict_seconds"] / our_seconds,
        )


def _job(ours: TimedRun, texts: list[str]) -> Json:
    examples, codecs = ours.examples(), ours.module.codecs
    if sum(len(record.tokens) for record in examples) != sum(ours.clock.tokens):
        raise RuntimeError("The peers would not get the sentences that rnnsuite trained on.")
    # Flair looks a word up as it is written, so it gets as many of those as ours has lower-cased ones.
    written = Counter(token for record in ours.data.records("train") for token in record.tokens)
    return {
        **ours.settings(),
        "train": [(record.tokens, record.spans) for record in examples],
        "texts": texts,
        "words": [word for word, _ in written.most_common(len(codecs["words"]) - 1)],
        "characters": codecs["characters"].names,
        "character_features": ours.module.network.characters.embedding.embedding_dim,
    }
