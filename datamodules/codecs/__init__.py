"""A record to numpy arrays, and back. Codecs are dataclasses of plain values, so a checkpoint holds them."""

from typing import Any

# An app's codecs by name. A codec that has `names` can name the rows of a weight,
# and one that has `labels` holds what a user would call the model's labels.
Codecs = dict[str, Any]
