"""Training the entity tagger."""

import logging
from dataclasses import replace
from typing import Any

from rnnsuite.apps.common.scorer import precision_recall_f1
from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.ner import APP
from rnnsuite.apps.ner.rehearsal import found_spans, oversample, rehearse
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs import Codecs
from rnnsuite.datamodules.formats.records import TaggedText

log = logging.getLogger(__name__)


class NerModule(TaggerModule):
    app = APP

    def fit_codecs(self, data: DataModule[TaggedText]) -> Codecs:
        codecs = super().fit_codecs(data)
        if self.codecs and (lost := sorted(set(self.codecs["tags"].labels) - set(codecs["tags"].labels))):
            log.warning(
                f"The data never marks {', '.join(lost)}, so the new model will not find them. "
                "Pass --keep_labels to keep them."
            )
        return codecs

    def learn_from(self, base: Any, data: Any) -> None:
        if kept := self.codecs["tags"].rehearsed:
            log.info(
                f"Rehearsing {', '.join(kept)} from the base's predictions, and leaving them out of the dev score."
            )
            self._base_on_dev = found_spans(base, data.records("dev"), kept)
            data.splits["train"] = oversample(data.records("train"), rehearse(base, data.records("train"), kept))
            data.rehearsed_dev = rehearse(base, data.records("dev"), kept)
            # So that the base's score leaves out the same types as the new model's.
            base.codecs = base.codecs | {"tags": replace(base.codecs["tags"], rehearsed=kept)}
        super().learn_from(base, data)

    def checkpoint_rank(self) -> tuple[float, float]:
        """Of equally good epochs, the earliest has forgotten least of the kept types."""
        monitor_value, fit = super().checkpoint_rank()
        return monitor_value, -self.global_step if self.codecs["tags"].rehearsed and monitor_value else fit

    def remarks(self, data: DataModule[TaggedText]) -> list[str]:
        if not (kept := self.codecs["tags"].rehearsed):
            return []
        pairs = list(zip(self._base_on_dev, found_spans(self.predictor(), data.records("dev"), kept), strict=True))
        same = sum(len(set(before) & set(now)) for before, now in pairs)
        before, now = (sum(map(len, spans)) for spans in zip(*pairs, strict=True))
        agreement = f"F1 {precision_recall_f1(same, now, before)['f1']:.1f}" if before + now else "nothing to compare"
        return [f"Agreement with the base on {', '.join(kept)}: {agreement}, over its {before:,} such entities in dev."]
