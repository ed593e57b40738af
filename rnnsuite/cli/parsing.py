"""A command's record, and its words as keywords. Values stay text: the settings classes convert and check them."""

from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from rnnsuite.errors import UsageError, choices_hint


class Parser(ArgumentParser):
    """It knows the `words` that it will parse, since they decide some flags, such as the named app's."""

    def __init__(self, words: Sequence[str] = (), **settings: Any) -> None:
        settings.update(allow_abbrev=False, argument_default=SUPPRESS, formatter_class=RawDescriptionHelpFormatter)
        super().__init__(**settings)
        self.words = words

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    @property
    def flags(self) -> list[str]:
        return [flag for flag in self._option_string_actions if flag.startswith("--")]


@dataclass(frozen=True)
class Command:
    """`run` takes what the `arguments` parse as keywords, and may give an exit status."""

    name: str
    usage: str
    summary: str
    run: Callable[..., int | None]
    arguments: Sequence[Callable[[Parser], object]] = ()
    # The keyword that takes the words after `--`, even those that look like flags.
    takes_rest: str | None = None

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        end = words.index("--") if "--" in words else len(words)
        words, rest = [_with_underscores(word) for word in words[:end]], words[end + 1 :]
        parser = Parser(
            words,
            prog=f"rnnsuite {self.name}",
            usage=" ".join(filter(None, ["rnnsuite", self.name, self.usage, "[options]"])),
            description=f"{self.summary[0].upper()}{self.summary[1:]}.",
        )
        for add in self.arguments:
            add(parser)
        found, unknown = parser.parse_known_intermixed_args(parser.words if self.takes_rest else [*parser.words, *rest])
        if unknown:
            hint = choices_hint(unknown[0], [flag for flag in parser.flags if "." not in flag])
            raise UsageError(f"`rnnsuite {self.name}` does not take {unknown[0]!r}. {hint}")
        options = vars(found)
        if self.takes_rest:
            options[self.takes_rest] = [*options.get(self.takes_rest, []), *rest]
        return options


def _with_underscores(word: str) -> str:
    """A flag may be typed with dashes. A text that only starts like one, such as `--a-b c`, stays as it is."""
    flag, equals, value = word.partition("=")
    is_flag = flag.startswith("--") and flag[2:3].islower() and " " not in flag
    return f"--{flag[2:].replace('-', '_')}{equals}{value}" if is_flag else word
