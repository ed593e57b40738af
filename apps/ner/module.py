"""Training the entity tagger."""

import logging
from dataclasses import replace

from rnnsuite.apps.common.scorer import precision_recall_f1
from rnnsuite.apps.common.tagger.module import TaggerModule
from rnnsuite.apps.ner import APP
from rnnsuite.apps.ner.predictor import NerPredictor
from rnnsuite.apps.ner.rehearsal import Rehearsal
from rnnsuite.datamodules.base import DataModule
from rnnsuite.datamodules.codecs.text.tags import TaggerCodecs, Tags
from rnnsuite.datamodules.formats.records import TaggedText

log = logging.getLogger(__name__)


class NerModule(TaggerModule[Tags, NerPredictor]):
    app = APP

    @property
    def peak_learning_rate(self) -> float:
        """An encoder's features are many times as wide, so a step of the same rate goes further."""
        is_halved = self.config.encoder and not self.settings.learning_rate
        return super().peak_learning_rate * (0.5 if is_halved else 1)

    def new_teacher(self, base: NerPredictor, data: DataModule[TaggedText, TaggerCodecs[Tags]]) -> Rehearsal | None:
        marked = {span.label for record in data.records("train") for span in record.spans}
        if not self.keep_labels or not (kept := sorted(set(base.codecs["tags"].labels) - marked)):
            return None
        log.info(f"Rehearsing {', '.join(kept)} from the base's predictions, and leaving them out of the dev score.")
        return Rehearsal(base, kept)

    def fit_codecs(self, data: DataModule[TaggedText, TaggerCodecs[Tags]]) -> TaggerCodecs[Tags]:
        codecs = super().fit_codecs(data)
        if isinstance(teacher := data.binding.teacher, Rehearsal):
            codecs["tags"] = replace(codecs["tags"], rehearsed=teacher.types)
        if self.codecs and (lost := sorted(set(self.codecs["tags"].labels) - set(codecs["tags"].labels))):
            log.warning(
                f"The data never marks {', '.join(lost)}, so the new model will not find them. "
                "Pass --keep_labels to keep them."
            )
        return codecs

    def learn_from(self, base: NerPredictor, data: DataModule[TaggedText, TaggerCodecs[Tags]]) -> None:
        if kept := self.codecs["tags"].rehearsed:
            # So that the base's score leaves out the same types as the new model's.
            codecs = base.codecs.copy()
            codecs["tags"] = replace(codecs["tags"], rehearsed=kept)
            base = NerPredictor(base.run, base.config, codecs)
        super().learn_from(base, data)

    def checkpoint_rank(self) -> tuple[float, float]:
        """Of equally good epochs, the earliest has forgotten least of the kept types."""
        monitor_value, fit = super().checkpoint_rank()
        return monitor_value, -self.global_step if self.codecs["tags"].rehearsed and monitor_value else fit

    def remarks(self, data: DataModule[TaggedText, TaggerCodecs[Tags]]) -> list[str]:
        if not (kept := self.codecs["tags"].rehearsed):
            return super().remarks(data)
        dev = data.records("dev")
        before, now = (
            {(row, span) for row, each in enumerate(records) for span in each.spans if span not in dev[row].spans}
            for records in (data.labelled("dev"), Rehearsal(self.scoring_predictor(), kept).label(dev))
        )
        f1 = precision_recall_f1(len(before & now), len(now), len(before))["f1"]
        agreement = f"F1 {f1:.1f}" if before or now else "nothing to compare"
        line = f"Agreement with the base on {', '.join(kept)}: {agreement}, over its {len(before):,} in dev."
        return [line, *super().remarks(data)]
