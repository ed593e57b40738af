"""Settings and inputs with which every app trains in a second or two."""

import csv

from rnnsuite import apps

MODELS = {
    "sentiment": {"embedding_size": 16, "pair_size": 8, "hidden_size": 16, "dropout": 0.1},
    "ner": {"embedding_size": 16, "character_size": 16, "hidden_size": 32, "dropout": 0.1},
    "speech": {"hidden_size": 16, "layers": 1},
    "translate": {"hidden_size": 32},
    "caption": {"encoder": "small", "hidden_size": 32, "image_size": 32, "grid": 2},
    "handwriting": {"embedding_size": 8, "window_size": 16, "hidden_size": 16, "layers": 1, "mixtures": 2},
}


def inputs(app):
    """Three inputs of unequal length."""
    record = apps.get(app)
    if record.input != "text":
        with (record.example / "test.csv").open(encoding="utf-8") as file:
            names = dict.fromkeys(row[0] for row in list(csv.reader(file))[1:])
        return [str(record.example / name) for name in list(names)[:3]]
    return {
        "sentiment": ["Awful.", "The film was lovely and the music was superb. I loved it.", "A dull book."],
        "ner": ["Ada left.", "Grace Novak works for Acme Labs in New York.", "They visited Oslo."],
        "translate": ["Die Maus singt.", "Heute sieht der kleine Hund eine Katze im Garten.", "Ein Kind wartet."],
        "handwriting": ["a", "hello there", "pen"],
    }[app]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_conll(path, sentences):
    """Each sentence is written as `Ada/B-PER left`, where a bare word is outside."""
    blocks = ("\n".join(w.replace("/", " ") if "/" in w else f"{w} O" for w in each.split()) for each in sentences)
    path.write_text("\n\n".join(blocks), encoding="utf-8")
    return path
