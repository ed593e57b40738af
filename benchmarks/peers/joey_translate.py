"""Joey NMT's recurrent model, trained by its TrainManager once for each order of the pairs."""

from base64 import b64decode
from pathlib import Path

from joeynmt.batch import Batch
from joeynmt.config import parse_global_args
from joeynmt.prediction import prepare
from joeynmt.training import TrainManager

from benchmarks.peers.job import Clock, Json, serve


class TimedManager(TrainManager):
    clock: Clock

    def _train_step(self, batch: Batch) -> tuple[float, int]:
        outcome = super()._train_step(batch)
        self.clock.tick(batch.ntokens)
        return outcome


def measure(job: Json, folder: Path) -> Json:
    return {order: train(job, pairs, folder / order) for order, pairs in job["orders"].items()}


def train(job: Json, pairs: list[Json], folder: Path) -> Json:
    (folder / "run").mkdir(parents=True)
    args = parse_global_args(
        {
            "name": "benchmark",
            "model_dir": str(folder / "run"),
            "use_cuda": False,
            "data": {
                "train": str(folder / "train"),
                "dev": str(folder / "train"),
                "src": write_side("source", job, pairs, folder),
                "trg": write_side("target", job, pairs, folder),
            },
            "model": model_config(job["model"]),
            "training": {
                "epochs": 1,
                "batch_size": job["batch_size"],
                "shuffle": False,
                "optimizer": "adamw",
                "learning_rate": job["learning_rate"],
                "scheduling": "exponential",
                "clip_grad_norm": 1.0,
                "label_smoothing": job["model"]["label_smoothing"],
                "normalization": "tokens",
                "validation_freq": 1_000_000,
            },
            "testing": {},
        }
    )
    model, train_data, dev_data, _ = prepare(args, rank=0, mode="train")
    manager = TimedManager(0, model, args.model_dir, args.device, autocast=args.autocast, train_args=args.train)
    manager.clock = Clock()
    manager.train_and_validate(train_data, dev_data)
    return {
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "train_rate": manager.clock.rate(),
        "tokens": sum(manager.clock.tokens),
    }


def write_side(side: str, job: Json, pairs: list[Json], folder: Path) -> Json:
    """Write one language's text, pieces and vocabulary. Returns the part of the config that names them."""
    model, vocabulary = folder / f"{side}.model", folder / f"{side}.vocab"
    model.write_bytes(b64decode(job[side]["model"]))
    vocabulary.write_text("\n".join(job[side]["pieces"]), encoding="utf-8")
    (folder / f"train.{side}").write_text("\n".join(pair[side] for pair in pairs), encoding="utf-8")
    return {"lang": side, "level": "bpe", "voc_file": str(vocabulary), "tokenizer_cfg": {"model_file": str(model)}}


def model_config(ours: Json) -> Json:
    """As near to ours as Joey NMT goes. Dot-product attention and no input feeding are also its faster choices."""
    width, layers = ours["hidden_size"], ours["layers"]
    shared = {"type": "recurrent", "rnn_type": ours["cell"], "embeddings": {"embedding_dim": width}}
    return {
        "tied_softmax": True,
        "encoder": {**shared, "hidden_size": width // 2, "num_layers": layers, "dropout": ours["dropout"]},
        "decoder": {
            **shared,
            "hidden_size": width,
            "num_layers": 2 * layers,
            "dropout": ours["dropout"],
            "attention": "luong",
            "input_feeding": False,
        },
    }


if __name__ == "__main__":
    serve(measure)
