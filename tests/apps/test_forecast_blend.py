"""Exponential smoothing, its blend with the network, and what an analyst reads off a forecast."""

import numpy as np
import pandas as pd
import pytest
import torch
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import rnnsuite
from rnnsuite.apps.forecast import ForecastConfig, ForecastDataModule, ForecastModule
from rnnsuite.apps.forecast.backtests import backtests_of, tuned
from rnnsuite.apps.forecast.baselines import holt_winters
from rnnsuite.apps.forecast.smoothing import Smoothers, smooth
from rnnsuite.checkpoints import format
from rnnsuite.checkpoints.header import KEY
from rnnsuite.checkpoints.places import LAST
from rnnsuite.datamodules.codecs.windows import Blend
from rnnsuite.training.history import History

SMALL = {"hidden_size": 16}


def growing(steps=120, noise=0.02, seed=0):
    """A season of twelve that grows with its level."""
    at = np.arange(steps)
    return 100 * 1.01**at * (1 + 0.3 * np.sin(at * np.pi / 6)) * np.random.default_rng(seed).lognormal(0, noise, steps)


def table(values, frequency="MS", **columns):
    return pd.DataFrame(
        {"date": pd.date_range("2000-01-01", periods=len(values), freq=frequency), "y": values, **columns}
    )


def fitted(data, **config):
    torch.manual_seed(0)
    module = ForecastModule(ForecastConfig(**SMALL, **config))
    module.fit_to(data)
    return module.eval()


def medians(result, name="y"):
    return np.array([step.series[name].value for step in result])


def test_a_smoother_follows_the_equations_of_statsmodels():
    values = growing(300, noise=0.1)
    smoothers = Smoothers(values[:, None], 300, 1, 5)
    # The last of them has gains of 1 and 0.3 and a damping of 0.85. By the end, its starting states are forgotten.
    drift = np.cumsum([*smoothers.slopes[:, 0, 0], *[smoothers.slopes[-1, 0, 0]] * 4]) / 2
    theirs = ExponentialSmoothing(values - drift[:300], trend="add", damped_trend=True).fit(
        smoothing_level=1, smoothing_trend=0.3, damping_trend=0.85, optimized=False
    )
    assert smoothers.forecast(np.array(300), np.arange(1, 6))[:, -1, 0] == pytest.approx(
        theirs.forecast(5) + drift[300:]
    )


def test_smoothing_continues_a_growing_season_through_gaps_and_a_late_start():
    truth = growing()
    values = np.stack([truth, truth, -truth, np.full(120, np.nan), np.full(120, 7.0)], axis=1)
    values[:30, 1] = values[[50, 51, 100], 1] = np.nan
    low, median, high = np.moveaxis(smooth(values, np.array([108]), 12, [12])[0], -1, 0)
    assert abs(median[:, :2] / truth[108:, None] - 1).mean() < 0.04 and abs(median[:, 2] / truth[108:] + 1).mean() < 0.1
    assert np.isnan(median[:, 3]).all() and median[:, 4] == pytest.approx(7)
    assert (low[:, :3] < median[:, :3]).all() and (median[:, :3] < high[:, :3]).all()


def test_smoothing_sees_neither_the_future_nor_another_series():
    values = np.stack([growing(), growing(seed=1)], axis=1)
    changed = values.copy()
    changed[100:, 0], changed[:, 1] = -5, 0
    before, after = (smooth(each, np.arange(96, 103), 12, [12])[:, :, 0] for each in (values, changed))
    assert np.allclose(before[:5], after[:5]) and not np.allclose(before[5], after[5])


@pytest.mark.parametrize("summed", [False, True])
def test_the_interval_covers_noise_and_random_walks_at_every_lead(summed):
    noise = np.random.default_rng(0).normal(size=(212, 300))
    values = noise.cumsum(axis=0) if summed else noise
    low, _, high = np.moveaxis(smooth(values, np.array([200]), 12, [1])[0], -1, 0)
    covered = (low <= values[200:]) & (values[200:] <= high)
    assert all(0.72 < covered[leads].mean() < 0.9 for leads in (slice(3), slice(9, 12)))


def test_the_baseline_is_statsmodels_own_forecast():
    values = growing(noise=0.005)
    size = values[:100].mean()
    forms = {"trend": "add", "damped_trend": True, "seasonal": "mul", "seasonal_periods": 12}
    theirs = size * ExponentialSmoothing(values[:100] / size, **forms).fit(use_brute=False).forecast(11)
    ours = holt_winters(values[:, None], np.array([100, 105]), 11, 12)[..., 0]
    assert ours[0] == pytest.approx(theirs) and ours[1] == pytest.approx(values[105:116], rel=0.05)


def test_little_data_falls_back_to_smoothing_and_the_run_says_so(tmp_path):
    values = growing(72)
    run = rnnsuite.train("forecast", table(values[:60]), out=tmp_path / "run", epochs=2, model=SMALL)
    assert any(remark.startswith("The forecast is exponential smoothing alone") for remark in run.remarks)
    assert any("mase" in remark and remark.endswith("(exponential smoothing)") for remark in run.remarks)
    assert medians(rnnsuite.load(run).predict(table(values[:60]))) == pytest.approx(values[60:], rel=0.08)


def test_backtests_give_a_better_network_its_share_and_set_the_interval_s_width():
    rng = np.random.default_rng(0)
    module = fitted(data := ForecastDataModule(table(rng.normal(size=6000), "D")), horizon=4)
    backtests = list(backtests_of(data.records("dev"), module.codecs))

    def blend(error):
        near = [each.future + rng.normal(0, error, each.future.shape) for each in backtests]
        # Half as wide as an 80% interval should be.
        return tuned(Blend(0), backtests, [each[..., None] + [-0.64 * error, 0, 0.64 * error] for each in near], True)

    good, poor = blend(0.01), blend(10)
    assert (good.share, poor.share) == (1, 0)
    assert good.stretch == pytest.approx(2, abs=0.15) and poor.stretch == pytest.approx(1, abs=0.15)


def test_each_series_gets_the_share_that_suits_it():
    rng = np.random.default_rng(0)
    rows = table(rng.normal(size=4000), "D", other=rng.normal(size=4000))
    module = fitted(data := ForecastDataModule(rows), horizon=4)
    backtests = list(backtests_of(data.records("dev"), module.codecs))
    network = [(each.future + np.array([0, 3]))[..., None] + [-1, 0, 1] for each in backtests]
    blend = tuned(Blend(0), backtests, network, True)
    assert blend.shares[0] == 1 and blend.shares[1] < 0.2
    assert blend.mixed(network[0], backtests[0].smoothed)[..., 0, 1] == pytest.approx(backtests[0].future[..., 0])


@pytest.mark.parametrize("share", [0, 1])
def test_only_a_series_that_has_been_negative_is_forecast_so(share):
    falling = np.linspace(50, 0, 80) + np.random.default_rng(0).uniform(0, 2, 80) * np.arange(80)[::-1].clip(0, 1)
    rows = table(falling * (np.arange(80) < 45), "D", signed=falling - 5)
    result = fitted(ForecastDataModule(rows), share=share).predictor().predict(rows, horizon=40)
    lowest = {name: min(step.series[name].low for step in result) for name in ("y", "signed")}
    assert lowest["y"] == 0 and lowest["signed"] < 0


@pytest.mark.parametrize(
    ("frequency", "rows", "horizon"), [("MS", 30, 12), ("ME", 400, 12), ("QS", 20, 4), ("D", 60, 5)]
)
def test_months_and_quarters_are_forecast_for_a_year_at_least(frequency, rows, horizon):
    assert fitted(ForecastDataModule(table(growing(rows), frequency))).codecs["frame"].horizon == horizon


def test_each_series_counts_among_the_dev_examples(cli, tmp_path):
    table(growing(40), "QS", **{f"y{n}": growing(40, seed=n) for n in range(9)}).to_csv("a.csv", index=False)
    done = cli("train", "forecast", "--data", "a.csv", "--epochs", 1, "--model.hidden_size", 8)
    assert "with 40 for dev" in done.err and "Dev has only" not in done.out


def test_evaluate_scores_the_blend_that_predict_gives(tmp_path):
    rows = table(growing(), "D")
    rows[:110].to_csv(tmp_path / "train.csv", index=False)
    rows[110:].to_csv(tmp_path / "dev.csv", index=False)
    model = fitted(ForecastDataModule(tmp_path), horizon=10, share=0.3).predictor()
    error = abs(medians(model.predict(rows[:110])) - rows["y"][110:]).mean()
    assert rnnsuite.evaluate(model, tmp_path, split="dev").metrics["unscaled_mae"] == pytest.approx(error, rel=1e-4)


def shops(days=160):
    """Each shop has weather of its own, which sets its sales."""
    rng, effects = np.random.default_rng(0), {"sun": 40, "Rain": -20, "": 0}
    rows = [
        {"date": day, "shop": shop, "sales": level + effects[sky] + rng.normal(), "sky": sky}
        for shop, level in {"north": 100, "south": 110}.items()
        for day, sky in zip(pd.date_range("2024-01-01", periods=days), rng.choice(list(effects), days), strict=True)
    ]
    return pd.DataFrame(rows)


def test_categories_shape_the_forecast_of_their_own_series(tmp_path, caplog):
    rows = shops()
    run = rnnsuite.train(
        "forecast", rows, out=tmp_path / "run", source="sky", epochs=12, model={"horizon": 4, "hidden_size": 32}
    )
    model, ahead = rnnsuite.load(run), rows["date"] > "2024-06-04"
    truth = rows["sales"][ahead].tolist()
    rows.loc[ahead, "sales"] = None
    result = model.predict(rows.assign(sky=rows["sky"].str.upper()))
    assert [row.value for row in result.long()] == pytest.approx(truth, abs=10)
    assert "has not met" not in caplog.text
    rows.loc[ahead, "sky"] = "snow"
    assert len(model.predict(rows)) == 4 and "has not met 'snow' in 'sky'" in caplog.text


def test_splits_with_other_categories_are_one_history(tmp_path):
    rows = table(growing(60), "D", holiday=["0"] * 20 + ["a", "b"] + ["0"] * 38)
    rows[:45].to_csv(tmp_path / "train.csv", index=False)
    rows[45:].to_csv(tmp_path / "dev.csv", index=False)
    module = fitted(data := ForecastDataModule(tmp_path, source="holiday"))
    assert module.codecs["inputs"].names == ["holiday=0", "holiday=a", "holiday=b"]
    first = data.examples("dev")[0][0]
    assert np.isfinite(first["past"]).all() and (first["outside"][:, 0].argmax(axis=1) == 0).all()


def test_text_in_an_input_that_was_a_number_is_refused():
    rows = table(growing(60), "D", price=np.arange(60))
    model = fitted(ForecastDataModule(rows, source="price"), horizon=2).predictor()
    with pytest.raises(rnnsuite.DataError, match="reads numbers from 'price', and the table has text"):
        model.predict(rows.assign(price="high", y=[*growing(58), None, None]))


def test_a_run_from_before_the_blend_and_its_metrics_goes_on(tmp_path):
    table(growing(60)).to_csv(tmp_path / "a.csv", index=False)
    run = rnnsuite.train("forecast", tmp_path / "a.csv", out=tmp_path / "run", epochs=1, model=SMALL)
    last = format.load(run.folder / LAST)
    del last[KEY]["codecs"]["blend"], last["callbacks"][History.state_key]["rows"][0]["dev_mase"]
    format.save(last, run.folder / LAST)
    assert "mase" in rnnsuite.resume(run, epochs=2).metrics
    assert pd.read_csv(run.folder / "metrics.csv")["dev_mase"].isna().tolist() == [True, False]
