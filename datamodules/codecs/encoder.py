"""What a model keeps of its frozen encoder."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PretrainedEncoder:
    """Which file the weights came from. It is kept among the codecs, since it turns an input into features."""

    name: str
    sha256: str
