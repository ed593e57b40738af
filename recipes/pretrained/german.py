"""The shipped translator's data: Tatoeba and Multi30k, with what people type and those corpora lack.

python recipes/pretrained/german.py CORPORA prepared/german

Added are the model-written phrases beside this file, single words, longer sentences, and careless typing.
"""

import argparse
import gzip
import json
import random
import re
import string
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

Pair = tuple[str, str]
PHRASES = Path(__file__).with_name("phrases.de-en.tsv")
FILLINGS, REPEATS = 45, 4
# The shares of Tatoeba that are joined in twos, and of all pairs that are typed in each careless way.
JOINED, LOWER_CASE, NO_STOP, NO_UMLAUTS = 0.12, 0.06, 0.08, 0.02
MONATE = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
MONTHS = "January February March April May June July August September October November December"
CONJUNCTIONS = [
    (", und ", ", and "),
    (" und ", " and "),
    (", aber ", ", but "),
    (", denn ", ", because "),
    ("; ", "; "),
]
# A sentence that opens with one of these can lose its capital.
OPENING = re.compile(r"(Ich|Du|Er|Es|Wir|Das|Der|Die|Ein|Eine|Mein|Meine) ")
ENGLISH_OPENING = re.compile(r"(I|You|He|It|We|That|This|The|A|My|There)\b")


def lines(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]


def tatoeba(corpora: Path, split: str) -> list[Pair]:
    header, *rows = (line.split("\t") for line in lines(corpora / f"tatoeba-de-en/{split}.tsv.gz"))
    return [(row[header.index("de")], row[header.index("en")]) for row in rows]


def multi30k(corpora: Path, split: str) -> list[Pair]:
    german, english = (lines(corpora / f"multi30k/{split}.{language}.gz") for language in ("de", "en"))
    return [(" ".join(de.split()), " ".join(en.split())) for de, en in zip(german, english, strict=True)]


class Slots(dict[str, str]):
    """Makes up a value for each slot of a phrase when it is first asked for. Names are spliced from real words."""

    def __init__(self, words: list[str], rng: random.Random) -> None:
        self.words, self.rng, month = words, rng, rng.randrange(12)
        super().__init__(monat=MONATE.split()[month], month=MONTHS.split()[month])

    def __missing__(self, slot: str) -> str:
        rng, name = self.rng, self.name
        number, pick = rng.randrange, rng.choice

        def digits(shapes: str) -> str:
            kinds = {"#": string.digits, "A": string.ascii_uppercase, "_": " "}
            return "".join(rng.choice(kinds.get(each, each)) for each in rng.choice(shapes.split()))

        self[slot] = {
            "name": name(),
            "handle": name().lower(),
            "person": rng.choice([name(), f"{name()} {name()}", f"{name()} {name()}", f"{name()} {name()}-{name()}"]),
            "place": name() + rng.choice(["", "", "", "burg", "heim", "dorf", "hausen", "bach", "stadt", "berg"]),
            "street": name() + rng.choice(["straße", "allee", "gasse"]),
            "firm": rng.choice([name(), name() + name(), f"{name()} GmbH", f"{name()} & {name()}", digits("AAA")]),
            "price": str(number(1, 999)) + digits(",##_€ _€ ,##_EUR .###,##_€ .##_$ _£ ,##€ _CHF"),
            "percent": str(number(1, 99)) + digits("% _% ,#_%"),
            "date": f"{number(1, 29):02}.{number(1, 13):02}.{number(1950, 2040)}",
            "time": f"{number(24)}:{number(60):02}",
            "day": str(number(1, 31)),
            "year": str(number(1800, 2040)),
            "small": str(number(2, 99)),
            "big": str(number(1, 999)) + digits("# ## .### ### .000"),
            "decimal": digits("#,# ##,# #,## #.#"),
            "version": digits("#.# #.#.# #.##"),
            "score": digits("#:#"),
            "code": digits("AA### A-#### ####-## AA-####-A #A#A## A## ####### AAA_### AA####/##"),
            "phone": digits("0###_###### +49_###_####### 0##/###### (0##)_##_##_## 0###-#####"),
            "email": f"{name()}{pick(['', f'.{name()}', digits('##')])}@{name()}.{pick(['de', 'com'])}".lower(),
            "site": f"{pick(['www.', 'https://', ''])}{name()}.{pick(['de', 'org', f'com/{name()}'])}".lower(),
            "file": f"{name().lower()}{digits('_ _## -v#').replace(' ', '_').rstrip('_')}.{pick(['pdf', 'xlsx'])}",
            "emoji": chr(rng.choice([number(0x1F600, 0x1F650), number(0x1F330, 0x1F4FD)])),
        }[slot.rstrip("2")]
        return self[slot]

    def name(self) -> str:
        rng = self.rng
        word = "".join(rng.choice(self.words)[: rng.randint(2, 4)] for _ in range(rng.randint(2, 3)))
        return (word + (rng.choice("éçñłşøáíğ") + rng.choice("aoz") if rng.random() < 0.1 else "")).capitalize()


def phrases(words: list[str], rng: random.Random) -> Iterator[Pair]:
    for line in PHRASES.read_text(encoding="utf-8").splitlines():
        for _ in range(FILLINGS if "{" in line else REPEATS):
            german, english = line.format_map(Slots(words, rng)).split("\t")
            yield german, english


def single_words(pairs: list[Pair]) -> list[Pair]:
    """Words that nearly always come together, by Dice's coefficient, and with no other word as often."""
    sides = [[set(re.findall(r"(?<= )[^\W\d_]{3,}\b(?!')", text)) for text in pair] for pair in pairs]
    german, english = (Counter(word for each in sides for word in each[side]) for side in (0, 1))
    both = Counter(two for each in sides for two in product(*each))
    dice = {(de, en): 2 * count / (german[de] + english[en]) for (de, en), count in both.items() if count >= 5}
    ranked = sorted((two for two in dice if dice[two] > 0.3), key=lambda two: (-dice[two], two))
    best: dict[str, list[Pair]] = {}
    for two in ranked:
        best.setdefault(two[0], []).append(two)
    return [first for first, *others in best.values() if dice[first] > max([0.35, *map(dice.get, others)]) + 0.15]


def joined(pairs: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs, of which some statements are joined in twos, since Tatoeba has few long sentences."""
    waiting = None
    for german, english in rng.sample(pairs, len(pairs)):
        states = german[-1] == english[-1] == "." and OPENING.match(german) and ENGLISH_OPENING.match(english)
        if not states or rng.random() > 2 * JOINED:
            yield german, english
        elif not waiting:
            waiting = german[:-1], english[:-1]
        else:
            und, and_ = rng.choice(CONJUNCTIONS)
            english = english if re.match(r"I\b", english) else english[0].lower() + english[1:]
            yield waiting[0] + und + german[0].lower() + german[1:], waiting[1] + and_ + english
            waiting = None


def typed(german: str, english: str, rng: random.Random) -> Pair:
    if rng.random() < NO_STOP:
        german, english = german.rstrip(".!?"), english.rstrip(".!")
    if rng.random() < NO_UMLAUTS:
        german = german.translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}))
    return german.lower() if rng.random() < LOWER_CASE else german, english


def words_in(pairs: list[Pair]) -> list[str]:
    """What `Slots` splices its names from."""
    return sorted({word for pair in pairs for word in re.findall(r"\b[a-zäöü]{4,}\b", " ".join(pair).lower())})


def write(path: Path, pairs: list[Pair]) -> None:
    rows = (json.dumps({"de": german, "en": english}, ensure_ascii=False) for german, english in pairs if german)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")


def prepare(corpora: Path, out: Path) -> None:
    rng, everyday, scenes = random.Random(0), tatoeba(corpora, "train"), multi30k(corpora, "train")
    # Multi30k stands twice, or Tatoeba's wording would crowd it out.
    train = [typed(*pair, rng) for pair in [*joined(everyday, rng), *scenes, *scenes]]
    train += [*phrases(words_in(everyday), rng), *single_words(everyday)]
    dev, test = (tatoeba(corpora, split) + multi30k(corpora, split) for split in ("dev", "test"))
    held_out = {german for german, _ in dev + test}
    for split, pairs in {"train": [pair for pair in train if pair[0] not in held_out], "dev": dev}.items():
        write(out / f"{split}.jsonl", pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds tatoeba-de-en and multi30k")
    parser.add_argument("out", type=Path)
    prepare(**vars(parser.parse_args()))
