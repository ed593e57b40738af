"""The old paths of modules that have moved, and the old names of methods, for programs written against a release."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, ClassVar

# For an old package and a new one, the modules that went from one to the other. `old>new` also changed its name.
_MOVES = {
    ("apps.common", "apps.common.training"): "averaging freezing optimizer schedule ranks>distributed",
    ("apps.common", "apps.common.loading"): (
        "stored>base saved>checkpoint exported>onnx opening>open runner>torch_runner"
    ),
    ("apps.common", "apps.common.scoring"): "label_scorer>labels span_scorer>spans text_scores perplexity",
    ("apps.common", "apps.common.tagger"): "tagger_config>config tagger_module>module tagging>predictor",
    ("apps.common", "apps.common.seq2seq"): "seq2seq_config>config seq2seq_module>module decoding>predictor",
    ("apps.common", "apps.common.vision"): "vision_config>config vision_module>module pictures",
    ("apps.common", "apps.common.text"): "vectors vectors_module>module",
    ("apps.common", "apps.common.outputs"): "plotting highlighting",
    ("apps.speech", "apps.speech"): (
        "hearing>stream_encoder language>language_models pieces>chunks searching>search sounds>features"
    ),
    ("datamodules", "datamodules.pipeline"): "audit batches cache corpus holdout loader store task",
    ("datamodules", "datamodules.common"): "tagger pictures classes mentions>mention_swap rare_words",
    ("datamodules.formats", "datamodules.formats.tables"): (
        "arrow cells columns delimited headers json_tables json_values label_studio memory names numbers rows workbooks"
    ),
    ("datamodules.formats", "datamodules.formats.tagging"): (
        "conll schemes segmented spans tagged tagged_lines word_tags"
    ),
    ("datamodules.formats", "datamodules.formats.texts"): "labelled parallel passages conversations",
    ("datamodules.formats", "datamodules.formats.speech"): "utterances",
    ("datamodules.formats", "datamodules.formats.images"): "captions questions",
    ("datamodules.formats", "datamodules.formats.handwriting"): "ink ink_xml",
    ("datamodules.formats", "datamodules.formats.time_series"): "dates series time_tables",
    ("datamodules.formats", "datamodules.formats.trees"): "brackets",
    ("datamodules.formats", "datamodules.formats.graph"): "graphs graph_corpora graph_sources graph_tables",
    ("datamodules.codecs", "datamodules.codecs.text"): "features pieces tags turns units vectors words",
    ("datamodules.codecs", "datamodules.codecs.speech"): "audio augment grams>ngrams mels transcripts",
    ("datamodules.codecs", "datamodules.codecs"): "frames>windows",
    ("models", "models.networks"): (
        "acoustic answerer>vqa captioner classifier forecaster graph_labeller>graph_classifier "
        "language>language_model scribe>handwriting seq2seq tagger tree_labeller>tree_classifier"
    ),
    ("models", "models.layers"): (
        "attention crf decoder looking>image_encoder resnet losses messages>message_passing mixture recursive window"
    ),
    ("models", "models.search"): "ctc chain chain_kernels ngram",
    ("models", "models.recurrent"): "learning>gradients",
    ("serving", "serving.page"): "controls tabs views",
    ("experiments", "experiments"): "fading>gradient_norms",
    ("training", "training"): "keeper>checkpointing",
}
MOVED = {
    f"rnnsuite.{old}.{name.split('>')[0]}": f"rnnsuite.{new}.{name.split('>')[-1]}"
    for (old, new), names in _MOVES.items()
    for name in names.split()
}


class MovedModules:
    """An import hook, under which an old path gives the very module that the new one does."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes an empty one, which `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


class RenamedMethods:
    """Gives each method in `old_names` both its names, in every subclass.

    So a subclass may override or call either one, and `super()` reaches the same method under both.
    """

    old_names: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for names in cls.old_names.items():
            methods = [vars(base)[n] for base in cls.__mro__ for n in names if n in vars(base)]
            # A class that only inherits the method gets no copy, which would hide that of a later base.
            if methods and not all(getattr(cls, name, None) is methods[0] for name in names):
                for name in names:
                    setattr(cls, name, methods[0])
