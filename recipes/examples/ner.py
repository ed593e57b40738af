"""Write the ner app's example: made-up sentences from templates. Run from the project's root."""

import random
from pathlib import Path

FIRST = "Ada Alan Amara Boris Carmen Chen Dara Elena Farid Grace Hana Igor Jonas Keiko Liam Maya Noor Omar Priya Rosa"
LAST = "Abbott Baker Costa Dubois Evans Fischer Garcia Haddad Ito Jensen Kowalski Lopez Moreau Novak Okafor Patel"
PLACES = (
    "London,Paris,Berlin,Madrid,Lisbon,Oslo,Cairo,Nairobi,Lagos,Tokyo,Seoul,Delhi,Lima,Toronto,Sydney,Vienna,"
    "Kenya,Brazil,Canada,Japan,Norway,Peru,Italy,New York,Cape Town,Buenos Aires,Hong Kong,San Diego,New Zealand"
)
BRANDS = "Acme Bluebird Cobalt Driftwood Evergreen Foxglove Granite Harbour Ironwood Juniper Kestrel Lantern"
KINDS = "Labs Bank Motors Group University Airlines Press Foods"
SYLLABLES = "ba ber cha da del fi gor han ka lin lo mar mi nor pe ra ros sa ten vi win zu"
TEMPLATES = """\
PER lived in LOC .
PER works for ORG in LOC .
PER met PER in LOC on Monday .
PER was born in LOC and moved to LOC in 1998 .
PER joined ORG last year .
ORG opened an office in LOC .
ORG hired PER as its chief engineer .
ORG and ORG signed a deal in March .
Shares of ORG fell on Friday .
Last week PER flew from LOC to LOC .
Yesterday , PER told reporters that ORG would grow .
The mayor of LOC thanked PER .
The report by PER was published by ORG .
In LOC , it rained all day .
We asked PER about life in LOC .
I wrote to PER , who studied at ORG .
They visited LOC with PER .
Did PER ever work at ORG ?
The train to LOC left at 9 .
She said the meeting with PER went well ."""


def name(kind: str, rng: random.Random) -> list[str]:
    # Invented words teach the tagger to trust context and spelling, and not only its lists.
    invented = "".join(rng.sample(SYLLABLES.split(), rng.randint(2, 3))).capitalize()

    def pick(known: list[str]) -> list[str]:
        return (invented if rng.random() < 0.3 else rng.choice(known)).split()

    if kind == "PER":
        return pick(FIRST.split()) + (pick(LAST.split()) if rng.random() < 0.75 else [])
    return pick(PLACES.split(",")) if kind == "LOC" else [*pick(BRANDS.split()), rng.choice(KINDS.split())]


def sentence(rng: random.Random) -> str:
    lines = []
    for word in rng.choice(TEMPLATES.splitlines()).split():
        if word in ("PER", "LOC", "ORG"):
            lines += [f"{part} {'I' if index else 'B'}-{word}" for index, part in enumerate(name(word, rng))]
        else:
            lines.append(f"{word} O")
    return "\n".join(lines) + "\n"


def main() -> None:
    rng = random.Random(0)
    sentences = list(dict.fromkeys(sentence(rng) for _ in range(900)))
    for split, part in {
        "train": sentences[200:800],
        "dev": sentences[:100],
        "test": sentences[100:200],
    }.items():
        Path(f"apps/ner/example/{split}.conll").write_text("\n".join(part), encoding="utf-8")


if __name__ == "__main__":
    main()
