"""The word splitter, which owns character offsets."""

import regex

# Scripts written without spaces: each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u00ad\u200c\u200d]--[{_UNSPACED}]]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_RUN = rf"{_LETTER}(?:(?!{_CLITIC}){_LETTER})*+"
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Inc|Corp|Co|Ltd|vs|Nr|bzw|ca"
_TOKEN = regex.compile(
    rf"""
      https?://[!-~]*[A-Za-z0-9/]
    | {_CLITIC}
    | (?:\p{{Lu}}\p{{M}}*\.){{2,}} | (?:[a-z]\.){{2,}} | (?:{_TITLES})\.
    | \p{{Lu}}\p{{M}}*\.(?=\ \p{{Lu}})                              # an initial
    | [@\#]?{_RUN}(?:(?:[-&]|(?!{_CLITIC})['’]|(?<=\d)[.,:/](?=\d)){_RUN})*+
    | \.{{2,}} | -{{2,}}
    | (?=[^\s\ufeff\u200b])\X
    """,
    regex.VERBOSE | regex.V1,
)
_UNSPACED_START = regex.compile(rf"[{_UNSPACED}]")


def word_offsets(text: str) -> list[tuple[int, int]]:
    """Each token's (start, end) in `text` exactly as given, split as treebank corpora are."""
    return [match.span() for match in _TOKEN.finditer(text)]


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_unspaced(token: str) -> bool:
    """Whether a token is of a script that is written without spaces, such as Chinese."""
    return _UNSPACED_START.match(token) is not None
