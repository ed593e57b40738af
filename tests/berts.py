"""Tiny transformers with random weights, saved as the Hub's are."""

import json
import string

import torch

PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    *string.printable[:94],
    *(f"##{c}" for c in string.ascii_letters),
]
PIECES += ["the", "The", "was", "and", "good", "bad", "北", "京", "é", "##é"]


def save_bert(folder, head="Model", seed=0, **settings):
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.BertConfig(
        vocab_size=len(PIECES), max_position_embeddings=66, initializer_range=0.3, **sizes | settings
    )
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        model = getattr(transformers, f"Bert{head}")(config).eval()
    transformers.logging.disable_progress_bar()
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(PIECES), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    return folder


def reference(folder, head=""):
    """The model and its tokeniser, as `transformers` alone opens them."""
    import transformers

    model = getattr(transformers, f"AutoModel{head}").from_pretrained(folder, use_kernels=False)
    return model.eval().requires_grad_(False), transformers.AutoTokenizer.from_pretrained(folder)
