"""What fine-tuning kept, added and dropped."""

from collections.abc import Iterator, Sequence

from rnnsuite.datamodules.codecs import Codecs

_MOST_NAMED = 12


def describe_changes(base: Codecs, grown: Codecs) -> Iterator[str]:
    for kind, codec in grown.items():
        attribute = "labels" if hasattr(codec, "labels") else "names"
        if not hasattr(codec, attribute):
            continue
        before, now = (dict.fromkeys(getattr(each, attribute)) for each in (base[kind], codec))
        changes = {
            "kept": [name for name in now if name in before],
            "added": [name for name in now if name not in before],
            "dropped": [name for name in before if name not in now],
        }
        title = "labels" if attribute == "labels" else kind
        yield f"{title.capitalize()}: {'; '.join(f'{verb} {_listed(names)}' for verb, names in changes.items())}."


def _listed(names: Sequence[str]) -> str:
    return f"{len(names):,}" if len(names) > _MOST_NAMED else ", ".join(map(repr, names)) or "none"
