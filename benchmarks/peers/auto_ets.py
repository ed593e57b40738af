"""statsforecast's AutoETS, fitted anew at each origin."""

from pathlib import Path

import numpy as np
from statsforecast.models import AutoETS

from benchmarks.peers.job import Json, serve


def measure(job: Json, folder: Path) -> Json:
    """`forecasts` are (origins, series, 3, horizon): low, mean and high."""
    forecasts = []
    for origin in job["origins"]:
        forecasts.append([])
        for values in np.array(job["values"][:origin]).T:
            steps, known = np.arange(origin), ~np.isnan(values)
            filled = np.interp(steps, steps[known], values[known])
            found = AutoETS(job["season"]).forecast(filled, job["horizon"], level=[80])
            forecasts[-1].append([found[part].tolist() for part in ("lo-80", "mean", "hi-80")])
    return {"forecasts": forecasts}


if __name__ == "__main__":
    serve(measure)
