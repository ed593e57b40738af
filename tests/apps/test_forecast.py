import csv
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.linear_model import Ridge

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.forecast import ForecastConfig, ForecastDataModule, ForecastModule
from rnnsuite.apps.forecast.baselines import Linear, seasonal
from rnnsuite.datamodules.codecs.windows import Blend
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.time_series.time_tables import read_series
from rnnsuite.datamodules.settings import Reading
from tests import tiny

EXAMPLE = apps.get("forecast").example
DAYS = [date(2024, 1, 10) + timedelta(n) for n in range(6)]
VALUES = [1.5, 1200.25, -3.0, 4.0, 5.0, 6.0]


def read(tmp_path, text, **options):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return read_series(tmp_path / "a.csv", Reading(**options), problems := Problems()), problems


def table(spelling="%Y-%m-%d", number=str, delimiter=",", order=1):
    rows = [f"{day:{spelling}}{delimiter}{number(value)}" for day, value in zip(DAYS, VALUES, strict=True)]
    return "\n".join([f"Date{delimiter}sales", *rows[::order]])


@pytest.mark.parametrize(
    "text",
    [
        table(order=-1),
        "date,x\n" + "".join(f"{45301 + n},{value}\n" for n, value in enumerate(VALUES)),
        table("%d.%m.%Y", lambda value: f"{value:,}".translate(str.maketrans(",.", ".,")), ";"),
        table("%m/%d/%Y", lambda value: f'"${value:,}"'),
        *map(table, ["%d/%m/%y", "%Y/%m/%d", "%Y%m%d", "%d %b %Y", '"%B %d, %Y"', "%Y-%m-%d 00:00:00", "%Y年%m月%d日"]),
    ],
)
def test_dates_and_numbers_read_the_same_however_they_are_written(tmp_path, text):
    series, problems = read(tmp_path, text)
    assert (series.start.date(), str(series.step), series.values[:, 0].tolist()) == (DAYS[0], "1 day", VALUES)
    assert problems == Problems()


@pytest.mark.parametrize(
    ("times", "following"),
    [
        (["2023-11", "2023-12", "2024-01"], "2024-02-01"),
        (["Nov-23", "Dec-23", "Jan-24"], "2024-02-01"),
        (["2023-11-30", "2023-12-31", "2024-01-31"], "2024-02-29"),
        (["2023Q3", "2023Q4", "2024Q1"], "2024-04-01"),
        (["2021", "2022", "2023"], "2024-01-01"),
        ([f"2024-01-{day:02}" for day in (1, 2, 3, 4, 5, 8, 9, 10, 11, 12)], "2024-01-15"),
        (["2024-01-01 23:15", "2024-01-01 23:30", "2024-01-01 23:45"], "2024-01-02T00:00:00"),
        (["2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00"], "2024-03-31T04:00:00+02:00"),
        (["10", "20", "30"], 40),
        (["1998", "1999", "2000"], "2001-01-01"),
        ([str(n) for n in range(1, 2100)], 2100),
    ],
)
def test_the_user_s_times_are_continued(tmp_path, times, following):
    series, problems = read(tmp_path, "time,x\n" + "".join(f"{time},1\n" for time in times))
    assert series.step.written(series.time(len(times))) == following and problems == Problems()


def test_a_day_that_could_be_the_month_is_asked_about(tmp_path):
    text = "date,x\n01/02/2024,1\n01/03/2024,2\n01/04/2024,3\n"
    with pytest.raises(rnnsuite.DataError, match="--date_order dmy or --date_order mdy"):
        read(tmp_path, text)
    assert [str(read(tmp_path, text, date_order=order)[0].step) for order in ("dmy", "mdy")] == ["1 month", "1 day"]
    with pytest.raises(rnnsuite.DataError, match="decimals or the thousands"):
        read(tmp_path, "date;x\n2024-01-01;1,200\n2024-01-02;1,300\n")


def test_gaps_and_missing_values_are_reported_and_masked_and_slips_are_bad_rows(tmp_path):
    rows = ["01,1", "02,NA", "03,3", "05,5", "06,six", "03,7", "07,7", "08,8", "99,9"]
    series, problems = read(tmp_path, "date,x\n" + "".join(f"2024-01-{row}\n" for row in rows))
    np.testing.assert_array_equal(series.values[:, 0], [1, np.nan, 3, np.nan, 5, np.nan, 7, 8])
    assert [each.place.line for each in problems.bad_rows] == [6, 7, 10]
    assert [each.message.split(",")[0] for each in problems.warnings] == [
        "Gaps: no row for 2 steps of 1 day",
        "1 missing value",
    ]
    with pytest.raises(rnnsuite.DataError, match=r"a.csv:5: .* mistyped date"):
        read(tmp_path, "date,x\n2024-01-01,1\n2024-01-02,1\n2024-01-03,1\n2204-01-04,1\n")


def test_a_long_table_is_a_series_for_each_name(tmp_path):
    series, _ = read(
        tmp_path, "date,shop,sales\n" + "".join(f"{day},{shop},{n}\n" for day in DAYS for n, shop in enumerate("ab"))
    )
    assert series.names == ("a", "b") and series.values.tolist() == [[0, 1]] * 6


def frame(rows=200):
    rng = np.random.default_rng(0)
    offers = rng.integers(0, 2, rows)
    sales = 50 + 10 * np.sin(2 * np.pi * np.arange(rows) / 7) + 30 * offers + rng.normal(0, 1, rows)
    return pd.DataFrame({"date": pd.date_range("2024-01-01", periods=rows), "sales": sales, "offer": offers})


@pytest.mark.parametrize("cell", ["gru", "tdnn", "narx"])
def test_changing_the_future_changes_no_forecast(cell):
    def forecasts(table):
        torch.manual_seed(0)
        module, data = ForecastModule(ForecastConfig(cell=cell, hidden_size=8, horizon=10)), ForecastDataModule(table)
        module.fit_to(data)
        train, dev = (data.examples(split)[0] for split in ("train", "dev"))
        return module.codecs, np.array([each["future"] for each in train]), module.eval().predictor().quantiles(dev)

    changed = frame()
    changed.loc[184:, ["sales", "offer"]] = 1000
    (codecs, targets, before), (same_codecs, same_targets, after) = forecasts(frame()), forecasts(changed)
    assert codecs == same_codecs and np.array_equal(targets, same_targets)
    # Dev begins at row 180, so its first five forecasts are made before the change, and the next after it.
    assert np.array_equal(before[:5], after[:5]) and not np.allclose(before[5], after[5])


def test_a_known_input_shapes_the_forecast_and_must_be_given_for_it(tmp_path):
    table = frame()
    run = rnnsuite.train(
        "forecast", table, out=tmp_path / "run", source="offer", epochs=8, model={"horizon": 4, "hidden_size": 32}
    )
    model, truth = rnnsuite.load(run), table["sales"][-4:].tolist()
    with pytest.raises(rnnsuite.DataError, match="needs offer for each of the 4 steps"):
        model.predict(table)
    table.loc[196:, "sales"] = None
    assert [step.series["sales"].value for step in model.predict(table)] == pytest.approx(truth, abs=6)

    other = frame().rename(columns={"sales": "visits"})[["date", "visits"]]
    tuned = rnnsuite.finetune(run, other, out=tmp_path / "tuned", epochs=1)
    assert list(rnnsuite.load(tuned).predict(other)[0].series) == ["visits"]


def test_the_baselines_and_the_error_are_those_of_their_definitions(trained):
    rng = np.random.default_rng(0)
    past, future = rng.normal(size=(50, 6, 1)), rng.normal(size=(50, 3, 1))
    assert seasonal(np.array([[[1.0], [2], [np.nan]]]), 3, 2).ravel().tolist() == [2, 2, 2]
    assert np.array_equal(seasonal(past, 3, 2), past[:, [4, 5, 4]])
    level = past.mean(axis=1)
    x = np.hstack([past[..., 0] - level, np.ones_like(level)])
    expected = Ridge(fit_intercept=False).fit(x, future[..., 0] - level).predict(x) + level
    np.testing.assert_allclose(Linear([{"past": past, "future": future}])(past)[..., 0], expected, atol=1e-5)

    model, (train, dev) = (
        rnnsuite.load(trained("forecast")),
        (pd.read_csv(EXAMPLE / f"{s}.csv") for s in ("train", "dev")),
    )
    both, names = pd.concat([train, dev]), ["loaves", "cakes"]
    model.codecs["blend"] = Blend(share=1)
    guesses = [
        [[s.series[n].value for n in names] for s in model.predict(both[now - 60 : now])] for now in range(560, 631)
    ]
    errors = (np.array(guesses) - [both[names][now : now + 14] for now in range(560, 631)]) / train[names].std(
        ddof=0
    ).to_numpy()
    scored = rnnsuite.evaluate(model, EXAMPLE, split="dev")
    assert (scored.metrics["mse"], scored.metrics["mae"]) == pytest.approx(
        (np.mean(errors**2), np.mean(abs(errors))), rel=1e-3
    )
    misses, values = abs(errors) * train[names].std(ddof=0).to_numpy(), both[names].to_numpy()
    naive = np.array([abs(values[7:now] - values[: now - 7]).mean(axis=0) for now in range(560, 631)])
    assert scored.metrics["mase"] == pytest.approx((misses / naive[:, None]).mean(), rel=1e-3)
    assert [scored.labels[name]["unscaled_mae"] for name in names] == pytest.approx(misses.mean(axis=(0, 1)), rel=1e-3)
    assert [each["method"].split()[-1] for each in scored.baselines] == ["smoothing", "data", "7", "value"]
    assert scored.baseline["metrics"]["mase"] < scored.baselines[2]["metrics"]["mase"]


def test_predict_gives_a_line_a_step_a_table_and_a_picture(trained, cli, tmp_path):
    folder, source = trained("forecast").folder, EXAMPLE / "test.csv"
    steps = cli("predict", folder, "--input", source, "--json", "--horizon", 30, "--plot", "a.png").json()
    assert [step["time"] for step in steps] == [str(date(2024, 1, 1) + timedelta(n)) for n in range(30)]
    assert all(list(step) == ["time", "series"] for step in steps) and Image.open(tmp_path / "a.png").width > 500
    assert all(each["low"] < each["value"] < each["high"] for step in steps for each in step["series"].values())
    assert cli("predict", folder, source, "--output", "out.csv").status == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 14 and float(rows[0]["predicted_cakes_high"]) == steps[0]["series"]["cakes"]["high"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["date", "loaves"], *([day, 1] for day in DAYS)], "reads 'cakes', which the table lacks"),
     ([["date", "loaves", "cakes"], ["2024-01", 1, 1], ["2024-02", 1, 1]], "learned from rows 1 day apart")],
)  # fmt: skip
def test_a_table_of_another_kind_is_refused(trained, cli, tmp_path, rows, message):
    done = cli("predict", trained("forecast").folder, tiny.write_csv(tmp_path / "a.csv", rows))
    assert done.status == 2 and message in done.err


def test_columns_in_other_letter_case_are_the_model_s_series(trained, tmp_path):
    model, table = rnnsuite.load(trained("forecast")), pd.read_csv(EXAMPLE / "test.csv")
    assert model.predict(table.rename(columns=str.upper), plot=tmp_path / "a.png").steps == model.predict(table).steps
