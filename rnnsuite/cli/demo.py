"""`rnnsuite demo`: each shipped model on an input, and then one fine-tuned."""

from collections.abc import Callable

from rnnsuite import apps
from rnnsuite.cli.show import echo
from rnnsuite.terminal import shell_word


def demo(run: Callable[[list[str]], object]) -> None:
    """`run` carries out a command's arguments."""
    clip, reviews = apps.get("speech").example / "numbers.ogg", apps.get("sentiment").example
    for arguments in [
        ["predict", "sentiment", "A warm, funny and moving film.", "The plot never really comes to life."],
        ["predict", "sentiment-3", "The package arrived on Monday.", "The box was crushed."],
        ["predict", "ner", "Ada Lovelace met Charles Babbage in London."],
        ["predict", "translate", "Zwei Kinder spielen mit einem Hund am Strand."],
        ["predict", "speech", str(clip)],
        ["predict", "handwriting", "The quick brown fox jumps over the lazy dog.", "--output", "runs/handwriting.svg"],
        ["predict", "pos", "They book a table and read a book."],
        ["predict", "segment", "北京是中国的首都。"],
        ["predict", "poems", "春風"],
        ["finetune", "sentiment", "--data", str(reviews), "--epochs", "3"],
    ]:
        echo(f"$ {' '.join(map(shell_word, ['rnnsuite', *arguments]))}")
        run(arguments)
        echo("")
    echo("With a recording in English, try: rnnsuite predict speech-english FILE (it fetches 380 MB, once)")
    echo("With a photograph of yours, try: rnnsuite predict caption FILE (it fetches 100 MB, once)")
