"""Settings and inputs with which every app trains in a second or two."""

import csv
import random

from rnnsuite import apps

MODELS = {
    "sentiment": {"embedding_size": 16, "pair_size": 8, "hidden_size": 16, "dropout": 0.1},
    "ner": {"embedding_size": 16, "character_size": 16, "hidden_size": 32, "dropout": 0.1},
    "speech": {"hidden_size": 16, "layers": 1},
    "translate": {"hidden_size": 32},
    "caption": {"encoder": "small", "hidden_size": 32, "image_size": 32, "grid": 2},
    "handwriting": {"embedding_size": 8, "window_size": 16, "hidden_size": 16, "layers": 1, "mixtures": 2},
    "lm": {"embedding_size": 16, "hidden_size": 32},
    "segment": {"embedding_size": 16, "pair_size": 8, "hidden_size": 16},
    "pos": {"embedding_size": 16, "character_size": 8, "hidden_size": 16, "dropout": 0.1},
    "dialogue": {"hidden_size": 32},
    "vqa": {"encoder": "small", "embedding_size": 16, "hidden_size": 16, "image_size": 32, "grid": 2},
    "forecast": {"hidden_size": 16},
    "tree": {"embedding_size": 16, "hidden_size": 16, "dropout": 0.1},
    "graph": {"hidden_size": 16},
}
EXPORTABLE = [app for app in apps.NAMES if app not in ("tree", "graph")]


def inputs(app):
    """Three inputs of unequal length."""
    record = apps.get(app)
    if app in ("speech", "caption"):
        with (record.example / "test.csv").open(encoding="utf-8") as file:
            names = dict.fromkeys(row[0] for row in list(csv.reader(file))[1:])
        return [str(record.example / name) for name in list(names)[:3]]
    if app == "vqa":
        questions = ["Is it red?", "What is the colour of the shape?", "What shape is it?"]
        return [(str(record.example / f"images/test-00{number}.png"), text) for number, text in enumerate(questions)]
    if app == "forecast":
        return [str(record.example / f"{split}.csv") for split in ("train", "dev", "test")]
    if app == "graph":
        return [str(record.example / f"{split}.jsonl") for split in ("test", "train", "dev")]
    return {
        "tree": ["(good)", "((the film) (is (not (very dull))))", "the plot was weak"],
        "lm": ["One", "After the rain, the old fox found", "So the"],
        "segment": ["他去。", "今天老师在图书馆学习中文。", "我喜欢音乐"],
        "pos": ["We walk.", "Ada will water the plant near the window.", "They book a train."],
        "dialogue": ["Hello!", "Some tea, please. __eou__ Small or large? __eou__ A large one.", "Thank you."],
        "sentiment": ["Awful.", "The film was lovely and the music was superb. I loved it.", "A dull book."],
        "ner": ["Ada left.", "Grace Novak works for Acme Labs in New York.", "They visited Oslo."],
        "translate": ["Die Maus singt.", "Heute sieht der kleine Hund eine Katze im Garten.", "Ein Kind wartet."],
        "handwriting": ["a", "hello there", "pen"],
    }[app]


def arguments(app):
    """The same inputs, as the command line takes them."""
    return [part for each in inputs(app) for part in (each if isinstance(each, tuple) else [each])]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_conll(path, sentences):
    """Each sentence is written as `Ada/B-PER left`, where a bare word is outside."""
    blocks = ("\n".join(w.replace("/", " ") if "/" in w else f"{w} O" for w in each.split()) for each in sentences)
    path.write_text("\n\n".join(blocks), encoding="utf-8")
    return path


def topics(count, seed, noise=0.0):
    """Texts of four topics, each of which has words of its own among common ones."""
    rng, letters = random.Random(seed), random.Random(0)
    words = ["".join(letters.choices("abcdefghiklmnoprstu", k=8)) for _ in range(200)]
    rows = []
    for _ in range(count):
        topic = rng.randrange(4)
        text = rng.sample(words[:80], 6) + rng.sample(words[80 + 30 * topic :][:30], 2)
        rng.shuffle(text)
        rows.append({"text": " ".join(text), "label": str(rng.randrange(4) if rng.random() < noise else topic)})
    return rows
