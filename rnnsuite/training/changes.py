"""What fine-tuning kept, added and dropped."""

import logging
from collections.abc import Sequence

from rnnsuite.apps.common.module import AppModule
from rnnsuite.datamodules.codecs import Codecs

log = logging.getLogger(__name__)
_MOST_NAMED = 12


def report_changes(base: Codecs, module: AppModule) -> None:
    frozen = [name for name, weight in module.network.named_parameters() if not weight.requires_grad]
    for kind, codec in module.codecs.items():
        attribute, title = ("labels", "labels") if hasattr(codec, "labels") else ("names", kind)
        if not hasattr(codec, attribute):
            continue
        before, now = (dict.fromkeys(getattr(each, attribute)) for each in (base[kind], codec))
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
