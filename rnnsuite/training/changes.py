"""What fine-tuning kept, added and dropped."""

import logging
from collections.abc import Sequence

from rnnsuite.apps.common.module import AppModule
from rnnsuite.datamodules.codecs import Codecs, labels_of, names_of

log = logging.getLogger(__name__)
_MOST_NAMED = 12


def report_changes(base: Codecs, module: AppModule) -> None:
    frozen = [name for name, weight in module.network.named_parameters() if not weight.requires_grad]
    old, new = (names_of(codecs) | labels_of(codecs) for codecs in (base, module.codecs))
    for kind in new:
        title = "labels" if kind in labels_of(base) else kind
        before, now = dict.fromkeys(old.get(kind, ())), dict.fromkeys(new[kind])
        changes = {
            "kept": [name for name in now if name in before],
            "added": [name for name in now if name not in before],
            "dropped": [name for name in before if name not in now],
        }
        listed = _named if title == "labels" else lambda names: f"{len(names):,}"
        log.info(f"{title.capitalize()}: {'; '.join(f'{verb} {listed(names)}' for verb, names in changes.items())}.")
        if changes["added"] and any(kind in module.config.named_axes.get(name, ()) for name in frozen):
            log.warning(f"A frozen part holds the rows of the added {title}, which therefore cannot learn.")


def _named(names: Sequence[str]) -> str:
    return f"{len(names):,}" if len(names) > _MOST_NAMED else ", ".join(map(repr, names)) or "none"
