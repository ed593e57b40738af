"""Flair's BiLSTM-CRF, trained by its ModelTrainer and then given raw text."""

from pathlib import Path
from typing import Any

import flair
import torch
from flair.data import Corpus, Dictionary, Sentence
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer
from flair.trainers.plugins import TrainerPlugin

from benchmarks.measure import best_times
from benchmarks.peers.job import Clock, Json, serve

# After each batch, `predict` clears the embeddings of every sentence in the call, so one long call is slow.
SENTENCES_IN_A_CALL = 256


class Ticker(TrainerPlugin):
    def __init__(self) -> None:
        super().__init__()
        self.clock = Clock()

    @TrainerPlugin.hook
    def after_training_batch(self, batch: list[Sentence], **_: Any) -> None:
        self.clock.tick(sum(map(len, batch)))


def measure(job: Json, folder: Path) -> Json:
    flair.device = torch.device("cpu")
    flair.set_seed(0)
    corpus = Corpus([marked(tokens, spans) for tokens, spans in job["train"]], sample_missing_splits=False)
    tagger, ticker = new_tagger(job, corpus), Ticker()
    ModelTrainer(tagger, corpus).train(
        folder,
        max_epochs=1,
        mini_batch_size=job["batch_size"],
        shuffle=False,
        optimizer=torch.optim.AdamW,
        fused=True,
        learning_rate=job["learning_rate"],
        embeddings_storage_mode="none",
        save_final_model=False,
        plugins=[ticker],
    )
    tagger.eval()
    found: list[int] = []
    (seconds,) = best_times(lambda: found.append(count_entities(tagger, job["texts"])), seconds=0)
    return {
        "parameters": sum(weight.numel() for weight in tagger.parameters()),
        "train_rate": ticker.clock.rate(),
        "predict_seconds": seconds,
        "entities": found[-1],
    }


def marked(tokens: list[str], spans: list[tuple[int, int, str]]) -> Sentence:
    sentence = Sentence(tokens)
    for start, end, label in spans:
        sentence[start:end].add_label("ner", label)
    return sentence


def new_tagger(job: Json, corpus: Corpus) -> SequenceTagger:
    model = job["model"]
    words = OneHotEmbeddings(dictionary(job["words"]), embedding_length=model["embedding_size"])
    characters = CharacterEmbeddings(dictionary(job["characters"]), job["character_features"], model["character_size"])
    labels = corpus.make_label_dictionary("ner", add_unk=False)
    return SequenceTagger(
        StackedEmbeddings([words, characters]),
        labels,
        "ner",
        hidden_size=model["hidden_size"],
        rnn_layers=model["layers"],
        locked_dropout=model["dropout"],
        reproject_embeddings=False,  # a layer that ours does not have
    )


def dictionary(items: list[str]) -> Dictionary:
    known = Dictionary()
    for item in items:
        known.add_item(item)
    return known


def count_entities(tagger: SequenceTagger, texts: list[str]) -> int:
    found = 0
    for start in range(0, len(texts), SENTENCES_IN_A_CALL):
        sentences = [Sentence(text) for text in texts[start : start + SENTENCES_IN_A_CALL]]
        tagger.predict(sentences)
        found += sum(len(sentence.get_labels("ner")) for sentence in sentences)
    return found


if __name__ == "__main__":
    serve(measure)
