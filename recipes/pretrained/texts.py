"""Unlabelled English for the teachers to label, from the shared corpora and from NLTK's."""

import gzip
import html
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import rnnsuite
from rnnsuite.datamodules.codecs.text.words import sentence_ranges, word_offsets


class Texts:
    """`corpora` and `nltk` are folders. NLTK's is the one called `corpora`."""

    def __init__(self, corpora: Path, nltk: Path) -> None:
        self.corpora, self.nltk = corpora, nltk

    def records(self, app: str, name: str, split: str = "train") -> list[Any]:
        data = rnnsuite.apps.get(app).datamodule_class()(self.corpora / name, skip_bad=True)
        return list(data.corpus.records(split))

    def lines(self, pattern: str) -> list[str]:
        # Some of NLTK's corpora hold stray bytes of other encodings.
        texts = (path.read_text(encoding="utf-8", errors="ignore") for path in sorted(self.nltk.glob(pattern)))
        return [html.unescape(line).strip() for text in texts for line in text.split("\n") if line.strip()]

    def everyday(self) -> list[str]:
        with gzip.open(self.corpora / "tatoeba-de-en/train.tsv.gz", "rt", encoding="utf-8") as file:
            return [line.rstrip("\n").split("\t")[1] for line in file]

    def films(self) -> list[str]:
        return self.lines("movie_reviews/*/*.txt")

    def products(self) -> list[str]:
        return [line.split("##")[1].strip() for line in self.lines("product_reviews_?/*.txt") if "##" in line]

    def pros_and_cons(self) -> list[str]:
        return [re.sub(r"</?(Pros|Cons)>", "", line) for line in self.lines("pros_cons/Integrated*.txt")]

    def masc(self, *genres: str) -> list[str]:
        """The Manually Annotated Sub-Corpus, without its tags."""
        files = (line.rsplit(" ", 1) for line in self.lines("masc_tagged/categories.txt"))
        lines = (line for name, genre in files if genre in genres for line in self.lines(f"masc_tagged/{name}"))
        return [re.sub(r"_[^_ ]*(?= |$)", "", line) for line in lines]

    def tweets(self, name: str = "*_tweets") -> list[str]:
        lines = (line for path in sorted(self.nltk.glob(f"twitter_samples/{name}.json")) for line in path.open("rb"))
        return [" ".join(html.unescape(json.loads(line)["text"]).split()) for line in lines]

    def chat(self) -> list[str]:
        posts = (re.search(r'user="[^"]*">(.+)<terminals>', line) for line in self.lines("nps_chat/*posts.xml"))
        overheard = (line.partition(": ")[2] for line in self.lines("webtext/overheard.txt"))
        return [post[1] for post in posts if post and "User" not in post[1]] + list(sentences(overheard))

    def news(self) -> list[str]:
        """Of about 2005, from many sources."""
        premises = (re.fullmatch(r"<t>(.+)</t>", line) for line in self.lines("rte/*.xml"))
        return list(sentences([*self.lines("abc/*.txt"), *(found[1] for found in premises if found)]))

    def newswire(self) -> list[str]:
        """Reuters of 1987, and the Wall Street Journal of 1989."""
        stories = (path.read_text(encoding="latin-1") for path in sorted(self.nltk.glob("reuters/t*/*")))
        parts = (part for story in stories for part in re.sub(r"&lt;[^>]*>", "", story).split("\n", 1))
        journal = (self.nltk / "conll2000/train.txt").read_text(encoding="utf-8").split("\n\n")
        tagged = (" ".join(row.split(" ")[0] for row in rows.split("\n")) for rows in journal)
        return [*sentences(" ".join(part.split()) for part in parts), *tagged]


def sentences(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        offsets = word_offsets(text)
        for first, stop in sentence_ranges([text[start:end] for start, end in offsets]):
            yield text[offsets[first][0] : offsets[stop - 1][1]]


def letters_of(text: str) -> str:
    """What two copies of a text share, however they are cased and tokenised."""
    return re.sub(r"\W+", "", text.lower())


def some(texts: Iterable[str], count: int, longest: int = 45) -> list[str]:
    """A repeatable sample of different texts, of at most `longest` words."""
    different = {letters_of(text): text for text in texts if len(text.split()) <= longest and letters_of(text)}
    return random.Random(0).sample(list(different.values()), min(count, len(different)))


def entries(listed: str) -> list[str]:
    """Of one of the written lists, which has an entry to a line, or commas between them."""
    return listed.strip().split("\n" if "\n" in listed else ", ")
