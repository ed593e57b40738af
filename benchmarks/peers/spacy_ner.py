"""The pipeline of `spacy init config --pipeline ner --optimize efficiency`, briefly trained and given raw text."""

import math
from pathlib import Path

from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed, load_model_from_config, minibatch

from benchmarks.measure import best_times
from benchmarks.peers.job import Json, serve


def measure(job: Json, folder: Path) -> Json:
    fix_random_seed(0)
    nlp = load_model_from_config(init_config(lang="en", pipeline=["ner"], optimize="efficiency"), auto_fill=True)
    examples = [example(nlp, tokens, spans) for tokens, spans in job["train"]]
    optimizer = nlp.initialize(lambda: examples)
    for batch in minibatch(examples, job["batch_size"]):
        nlp.update(batch, sgd=optimizer, drop=nlp.config["training"]["dropout"])

    # spaCy computes on one thread, and uses more cores through more processes. The faster way counts.
    found: list[int] = []
    seconds, processes = min(
        (best_times(lambda n=n: found.append(count_entities(nlp, job["texts"], n)), seconds=0)[0], n)
        for n in {1, job["threads"]}
    )
    return {"predict_seconds": seconds, "processes": processes, "entities": found[-1]}


def example(nlp: Language, tokens: list[str], spans: list[tuple[int, int, str]]) -> Example:
    reference = Doc(nlp.vocab, tokens)
    reference.ents = [Span(reference, start, end, label) for start, end, label in spans]
    return Example(nlp.make_doc(reference.text), reference)


def count_entities(nlp: Language, texts: list[str], processes: int) -> int:
    batch_size = min(nlp.batch_size, math.ceil(len(texts) / processes))
    return sum(len(doc.ents) for doc in nlp.pipe(texts, batch_size=batch_size, n_process=processes))


if __name__ == "__main__":
    serve(measure)
