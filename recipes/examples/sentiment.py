"""Write the sentiment app's example: made-up reviews from templates. Run from the project's root."""

import csv
import random
from pathlib import Path

THINGS = "film story acting ending music book hotel room breakfast service food coffee phone battery screen app"
WORDS = {
    "positive": "good great excellent wonderful lovely superb delightful brilliant charming fantastic perfect fun",
    "negative": "bad awful terrible dull boring dreadful poor disappointing horrible weak annoying tedious",
}
VERDICTS = {
    "positive": ["I loved it", "Highly recommended", "Worth every penny", "I would come back", "What a joy"],
    "negative": ["I hated it", "Avoid it", "A waste of money", "I want a refund", "What a mess"],
}
OPENINGS = ["", "", "Honestly, ", "To be fair, ", "In the end ", "We thought ", "My sister said "]
DEGREES = ["", "", "really ", "very ", "quite ", "simply "]


def review(label: str, rng: random.Random) -> str:
    other = "negative" if label == "positive" else "positive"
    thing, second = rng.sample(THINGS.split(), 2)
    word, another = rng.sample(WORDS[label].split(), 2)
    opposite, degree = rng.choice(WORDS[other].split()), rng.choice(DEGREES)
    text = rng.choice(OPENINGS) + rng.choice(
        [
            f"the {thing} was {degree}{word}.",
            f"the {thing} is {word} and the {second} is {another}.",
            f"the {thing} was not {opposite}.",
            f"the {thing} wasn't {opposite} at all.",
            f"the {thing} was {opposite}, but the {second} was {degree}{word}.",
            f"{word} {thing}, {another} {second}.",
        ]
    )
    # Any kind of sentence may be exclaimed, or the mark would give its kind away.
    text = text[:-1] + rng.choice("..!")
    verdict = f" {rng.choice(VERDICTS[label])}." if rng.random() < 0.3 else ""
    return text[0].upper() + text[1:] + verdict


def main() -> None:
    rng = random.Random(0)
    rows = list({review(label, rng): label for label in list(WORDS) * 520}.items())
    for name, part in {"train": rows[200:1000], "dev": rows[:100], "test": rows[100:200]}.items():
        with Path(f"apps/sentiment/example/{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([("text", "label"), *part])


if __name__ == "__main__":
    main()
