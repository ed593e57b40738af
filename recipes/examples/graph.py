"""Write the graph app's example: made-up molecules, labelled by a rule. Run from the project's root."""

import json
import random
from pathlib import Path
from typing import Any


def molecule(rng: random.Random, name: str) -> dict[str, Any]:
    """A random tree of atoms. It is `active` if an N has a double bond to an O, which only the edges can tell."""
    atoms = rng.choices("CNO", weights=(2, 1, 1), k=rng.randint(4, 7))
    bonds = [[rng.randrange(end), end, rng.choice(["single", "double"])] for end in range(1, len(atoms))]
    active = any({atoms[a], atoms[b]} == {"N", "O"} and kind == "double" for a, b, kind in bonds)
    return {
        "id": name,
        "label": "active" if active else "inert",
        "nodes": [{"atom": each} for each in atoms],
        "edges": bonds,
    }


def main() -> None:
    rng = random.Random(0)
    for split, count in {"train": 300, "dev": 50, "test": 50}.items():
        lines = (json.dumps(molecule(rng, f"{split}-{number + 1}")) + "\n" for number in range(count))
        Path(f"apps/graph/example/{split}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
