"""Write the translate app's example: German and English sentences from a small grammar. Run from the project's root."""

import random
import re
from pathlib import Path

# German, English, and the gender: masculine, feminine or neuter.
NOUNS = re.findall(
    r"(\w+) (\w+) (\w)",
    "Hund dog m, Mann man m, Vogel bird m, Lehrer teacher m, Koch cook m, Katze cat f, Frau woman f, Ente duck f, "
    "Maus mouse f, Ziege goat f, Kind child n, Pferd horse n, Schaf sheep n, Mädchen girl n",
)
ADJECTIVES = {"klein": "small", "groß": "big", "jung": "young", "müd": "tired", "schnell": "fast", "lustig": "funny"}
WITH_OBJECT = {"sieht": "sees", "hört": "hears", "sucht": "looks for", "malt": "paints", "findet": "finds"}
ALONE = {"schläft": "sleeps", "singt": "sings", "wartet": "waits", "spielt": "plays", "tanzt": "dances"}
PLACES = {"im Garten": "in the garden", "am Fluss": "by the river", "in der Stadt": "in town", "zu Hause": "at home"}
TIMES = {"heute": "today", "jetzt": "now", "manchmal": "sometimes"}
# For a gender: the article and the adjective's ending, as subject and as object.
FORMS = {
    "the": {"m": ("der e", "den en"), "f": ("die e", "die e"), "n": ("das e", "das e")},
    "a": {"m": ("ein er", "einen en"), "f": ("eine e", "eine e"), "n": ("ein es", "ein es")},
}


def pick(words: dict[str, str], rng: random.Random, chance: float = 1) -> tuple[str, str]:
    return rng.choice(list(words.items())) if rng.random() < chance else ("", "")


def noun_phrase(case: int, rng: random.Random) -> tuple[str, str]:
    (german, english, gender), article = rng.choice(NOUNS), rng.choice(list(FORMS))
    (stem, adjective), (german_article, ending) = pick(ADJECTIVES, rng, 0.5), FORMS[article][gender][case].split()
    return f"{german_article} {stem and stem + ending} {german}", f"{article} {adjective} {english}"


def pair(rng: random.Random) -> str:
    subject, time, place = noun_phrase(0, rng), pick(TIMES, rng, 0.3), pick(PLACES, rng, 0.4)
    verb, thing = (pick(WITH_OBJECT, rng), noun_phrase(1, rng)) if rng.random() < 0.7 else (pick(ALONE, rng), ("", ""))
    # German keeps its verb in second place, so a leading time word puts the subject after it.
    german = [time, verb, subject, thing, place] if time[0] else [subject, verb, thing, place]
    sides = (
        " ".join(" ".join(part[side] for part in parts).split())
        for side, parts in enumerate([german, [time, subject, verb, thing, place]])
    )
    return "\t".join(f"{text[0].upper()}{text[1:]}." for text in sides)


def main() -> None:
    rng = random.Random(0)
    pairs = list(dict.fromkeys(pair(rng) for _ in range(1500)))
    for name, part in {"train": pairs[200:1200], "dev": pairs[:100], "test": pairs[100:200]}.items():
        Path(f"apps/translate/example/{name}.tsv").write_text(
            "\n".join(["source\ttarget", *part, ""]), encoding="utf-8"
        )


if __name__ == "__main__":
    main()
