"""The accuracy of `forecast` beside AutoETS, by rolling origin. docs/results.md says where the tables come from.

python -m benchmarks.forecast FOLDER
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import rnnsuite
from benchmarks.runs import ask_peer
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.time_series.series import Series
from rnnsuite.datamodules.formats.time_series.time_tables import read_series
from rnnsuite.datamodules.settings import Reading
from rnnsuite.terminal import quiet


class Table(NamedTuple):
    """The `origins` lie `apart` steps from each other. Only the last `rows` are used."""

    file: str
    horizon: int
    origins: int
    apart: int
    target: str | None = None
    rows: int = 10_000


TABLES = {
    "airline passengers, monthly": Table("airline-passengers.csv", 12, 6, 5),
    "car sales, monthly": Table("monthly-car-sales.csv", 12, 6, 3),
    "champagne sales, monthly": Table("monthly_champagne_sales.csv", 12, 6, 3),
    "retail sales, monthly": Table("example_retail_sales.csv", 12, 8, 5),
    "arrivals from 4 countries, quarterly": Table("aus_arrivals.csv", 8, 6, 3, "Arrivals"),
    "304 kinds of trips, quarterly": Table("tourism.csv", 8, 3, 3),
    "births, daily": Table("daily-total-female-births.csv", 14, 8, 9),
    "lowest temperatures, daily": Table("daily-min-temperatures.csv", 14, 12, 30),
    "page views, daily": Table("example_wp_log_peyton_manning.csv", 14, 12, 30),
    "pedestrians at 2 places, hourly": Table("example_pedestrians_multivariate.csv", 24, 6, 29),
    "air pollution, hourly": Table("pollution.csv", 24, 10, 53, "pm2.5", rows=2500),
}


def compare(table: Table, folder: Path) -> tuple[np.ndarray, float]:
    """For each of the two, its MASE and coverage; and the network's share. Ours is trained before the first origin."""
    series = read_series(folder / table.file, Reading(target=table.target), Problems())
    skipped = max(0, series.known - table.rows)
    series = replace(series, start=series.time(skipped), values=series.values[skipped:])
    values, season = series.values, series.step.season
    origins = [len(values) - table.horizon - n * table.apart for n in reversed(range(table.origins))]
    with TemporaryDirectory() as work, quiet():
        run = rnnsuite.train(
            "forecast", _rows(series, origins[0]), out=Path(work, "run"), model={"horizon": table.horizon}
        )
        model = rnnsuite.load(run)
        results = [model.predict(_rows(series, origin)) for origin in origins]
    ours = [[[[e.low, e.value, e.high] for e in step.series.values()] for step in each] for each in results]
    job = {"values": values.tolist(), "origins": origins, "season": season, "horizon": table.horizon}
    theirs = np.moveaxis(ask_peer("auto_ets", job)["forecasts"], 3, 1)
    low, median, high = np.moveaxis([ours, theirs], -1, 0)
    truth = np.array([values[origin : origin + table.horizon] for origin in origins])
    naive = np.array([np.nanmean(abs(values[season:origin] - values[: origin - season]), axis=0) for origin in origins])
    known = ~np.isnan(truth)
    figures = abs(median - truth) / naive[:, None], 100.0 * ((low <= truth) & (truth <= high))
    blend = model.codecs["blend"]
    return np.array([each[:, known].mean(axis=1) for each in figures]), float(np.mean(blend.shares or blend.share))


def _rows(series: Series, stop: int) -> list[dict[str, object]]:
    return [
        {"time": series.step.written(series.time(step))}
        | {f"series {at}": None if np.isnan(value) else value for at, value in enumerate(row)}
        for step, row in enumerate(series.values[:stop].tolist())
    ]


def _line(name: str, figures: np.ndarray, share: str = "") -> str:
    (ours, theirs), coverages = figures
    cells = [
        name,
        f"{ours:.3f}",
        f"{theirs:.3f}",
        f"{ours / theirs:.2f}",
        *(f"{each:.0f}%" for each in coverages),
        share,
    ]
    return f"| {' | '.join(cells)} |"


def main(folder: Path) -> None:
    print("| series | MASE | AutoETS's | ratio | inside the 80% interval | inside AutoETS's | the network's share |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    found = []
    for name, table in TABLES.items():
        figures, share = compare(table, folder)
        found.append(figures)
        print(_line(name, figures, f"{share:.0%}"), flush=True)
    print(_line("mean", np.mean(found, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="that holds the tables")
    main(parser.parse_args().folder)
