"""Pack a run's model, score the packed file, and put it among the shipped models with its card.

python recipes/pretrained/ship.py ner runs/ner-1 conll2003
"""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

import rnnsuite
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import KEY
from rnnsuite.checkpoints.places import BEST, CONFIG, SHIPPED
from rnnsuite.checkpoints.storage import pack
from rnnsuite.training.plan import read_yaml

CARDS = Path(__file__).with_name("cards.yaml")


def ship(name: str, run: Path, corpus: Path) -> None:
    card = yaml.safe_load(CARDS.read_text(encoding="utf-8"))[name]
    checkpoint = format.load(run / BEST)
    header = checkpoint[KEY]
    # These leave the saved network as it is.
    header["config"] |= card.pop("for fine-tuning", {})
    pack(checkpoint, card.pop("storage"))
    with TemporaryDirectory() as folder:
        format.save(checkpoint, packed := Path(folder, BEST))
        shutil.copy(run / CONFIG, folder)
        dev = read_yaml(run / CONFIG)["dev"] or None
        # Packing rounds the weights, so the run's own dev score is no longer theirs.
        header["scores"] = rnnsuite.evaluate(packed, dev, split="dev").metrics
        test = rnnsuite.evaluate(packed, corpus, split="test")
    header["card"] = {**card, "test score": test.metrics, "recipe": f"recipes/{name}.yaml"}
    format.save(checkpoint, shipped := SHIPPED / f"{name}.ckpt")
    low, high = test.interval
    print(f"{name}: {shipped.stat().st_size / 2**20:.1f} MiB, dev {header['scores']}")
    print(f"test {test.metrics}, {test.metric} from {low:.2f} to {high:.2f}, baseline {test.baseline}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the model's entry in cards.yaml")
    parser.add_argument("run", type=Path)
    parser.add_argument("corpus", type=Path, help="the folder with the test split")
    ship(**vars(parser.parse_args()))
