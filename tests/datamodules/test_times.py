"""Time as people write it. pandas' date ranges are the oracle for what follows a table's last row."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rnnsuite
from rnnsuite.datamodules.formats.problems import Problems
from rnnsuite.datamodules.formats.time_series.time_tables import read_series
from rnnsuite.datamodules.settings import Reading

AHEAD = 40


def read(text, **options):
    Path("a.csv").write_text(text, encoding="utf-8")
    return read_series(Path("a.csv"), Reading(**options), problems := Problems()), problems


def assert_continues(times, spelled, header="date"):
    known = len(times) - AHEAD
    series, problems = read(f"{header},x\n" + "".join(f"{spelled(t)},{n}\n" for n, t in enumerate(times[:known])))
    assert problems == Problems() and series.names == ("x",) and series.values[:, 0].tolist() == list(range(known))
    assert [series.time(index).isoformat() for index in range(len(times))] == [time.isoformat() for time in times]


@pytest.mark.parametrize(
    "step",
    [
        *["B", "BME", "BMS", "BQE", "SMS", "SME", "WOM-1MON", "WOM-3FRI", "2W-FRI", "bh"],
        pd.offsets.LastWeekOfMonth(weekday=3),
        pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu"),
        pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat"),
        pd.offsets.CustomBusinessDay(weekmask="Mon Wed Fri"),
        pd.offsets.CustomBusinessDay(weekmask="Sat Sun"),
    ],
    ids=str,
)
def test_a_working_calendar_is_continued(step):
    assert_continues(pd.date_range("2019-01-09", periods=130 + AHEAD, freq=step), str)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Australia/Sydney", "Asia/Tokyo"])
@pytest.mark.parametrize(("step", "rows"), [("D", 200), ("B", 140), ("MS", 30), ("h", 4700)])
def test_a_table_keeps_its_zone_across_changes_of_the_clock(zone, step, rows):
    assert_continues(pd.date_range("2024-03-01", periods=rows + AHEAD, freq=step, tz=zone), str)


@pytest.mark.parametrize(
    ("first", "step", "spelling", "header"),
    [
        ("2024-01-01", "6h", "%Y-%m-%d,%H:%M:%S", "Date,Time"),
        ("2024-01-10", "30min", "%d/%m/%Y,%I:%M %p", "Date,Time"),
        ("2024-01-10", "h", "%H.%M.%S,%d.%m.%Y", "Zeit,Datum"),
        ("2024-01-01", "h", "%Y-%m-%d,%H", "date,hour"),
        ("2024-01-01", "h", "%Y,%m,%d,%H", "year,month,day,hour"),
        ("2019-01-01", "MS", "%Y,%B", "Year,Month"),
        ("2019-01-07", "W-MON", "%G,%V", "year,week"),
        ("2019-01-07", "W-MON", "%G-W%V", "week"),
        ("2019-01-07", "W-MON", "%G%V", "week"),
        ("2019-01-01", "MS", "%Y%m", "month"),
        ("2019-01-01", "MS", "%YM%m", "period"),
        ("1995-01-01", "MS", "%m/%y", "month"),
        ("2019-01-01", "MS", "%d/%m/%Y", "date"),
        ("2019-01-01", "MS", "%m/%d/%Y", "date"),
        ("1949-01-01", "MS", "%b-%y", "Month"),
        ("1965-06-01", "D", "%d %b %y", "date"),
        ("2024-01-01", "h", "%Y%m%d%H", "time"),
        *(("2024-01-05", "D", each, "date") for each in ("%y-%m-%d", "%y/%m/%d", "%y%m%d", "%d%m%y", "%d%m%Y")),
        ("1999-11-20", "D", "%d-%m-%y", "date"),
    ],
)
def test_a_time_is_read_in_any_spelling_and_over_any_columns(first, step, spelling, header):
    assert_continues(pd.date_range(first, periods=100 + AHEAD, freq=step), lambda time: f"{time:{spelling}}", header)


def test_years_of_two_digits_may_span_more_than_a_century_and_counts_stay_counts():
    assert_continues(pd.date_range("1890-01-01", periods=130 + AHEAD, freq="YS"), lambda time: f"{time:%b-%y}")
    series, _ = read("step,x\n" + "".join(f"{100_000 + n},1\n" for n in range(200)))
    assert series.time(200) == 100_200


def test_a_local_hour_that_comes_twice_is_read_once_and_a_day_ends_at_24():
    times = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Berlin").tz_localize(None)
    series, problems = read("time,x\n" + "".join(f"{time},1\n" for time in times))
    assert len(series.values) == 59 and not problems.bad_rows and "put back" in problems.warnings[0].message
    series, problems = read("date,hour,x\n" + "".join(f"2024-01-0{d},{h},1\n" for d in (1, 2) for h in range(1, 25)))
    assert problems == Problems() and str(series.time(47)) == "2024-01-03 00:00:00"
    assert str(read("Date,Time,x\n45292,06:00,1\n45292,12:00,1\n")[0].time(2)) == "2024-01-01 18:00:00"


def stores(*columns):
    rows = (
        {
            "store": store,
            "item": item,
            "city": "AB"[store - 1],
            "note": "xy"[day % 2],
            "sales": 100 * store + day + item,
        }
        | {"date": f"2024-01-{day:02}"}
        for store in (1, 2)
        for item in (1, 2)
        for day in range(1, 29)
    )
    return "\n".join([",".join(columns), *(",".join(str(row[name]) for name in columns) for row in rows)])


def test_numbered_series_are_found_or_named():
    names = tuple(f"store {store} item {item}" for store in (1, 2) for item in (1, 2))
    for options in {}, {"target": "sales"}, {"series": "store,item"}, {"series": ["store", "item"]}:
        series, problems = read(stores("date", "store", "item", "sales"), **options)
        assert (series.names, series.values[0].tolist(), problems) == (names, [102, 103, 202, 203], Problems())
    assert read(stores("date", "city", "item", "note", "sales"))[0].names[0] == "A item 1"
    assert read(stores("date", "store", "item", "sales").replace(",1,", ", 1.0,"))[0].names == names
    assert "--series" in read(stores("date", "store", "sales"))[1].bad_rows[0].message


def test_a_long_forecast_has_the_keys_in_their_own_columns(cli):
    Path("a.csv").write_text(stores("date", "store", "item", "sales"), encoding="utf-8")
    run = rnnsuite.train("forecast", "a.csv", epochs=1, model={"horizon": 2, "hidden_size": 8})
    assert cli("predict", run.folder, "a.csv", "--long", "--output", "b.csv").status == 0
    rows = list(csv.DictReader(Path("b.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert list(rows[0]) == ["time", "store", "item", "series", "value", "low", "high"] and len(rows) == 8
    wide = rnnsuite.load(run).predict("a.csv")[1]
    assert [*rows[5].values()][:5] == [wide.time, "2", "1", "sales", str(wide.series["store 2 item 1"].value)]


def test_a_short_table_follows_the_model_s_working_week():
    days = pd.date_range(
        "2024-01-01", periods=90, freq=pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat")
    )
    table = pd.DataFrame({"date": days, "x": np.arange(90.0)})
    model = rnnsuite.load(rnnsuite.train("forecast", table[:80], epochs=1, model={"horizon": 6, "hidden_size": 8}))
    assert [step.time for step in model.predict(table[76:84])] == [str(day.date()) for day in days[84:]]


@pytest.mark.parametrize(
    ("cells", "decimal"),
    [
        (["968", "1.191", "-1.333"], ","),
        (["968", "1,191", "-1,333"], "."),
        (["968 €", "1.191 €", "-1.333 €"], ","),
        (["968,00 kr", "1 191,00 kr", "1.333,00- kr"], None),
        (["EUR 968.0", "R$1,191", "($1,333)"], None),
    ],
)
def test_a_decimal_mark_in_doubt_is_asked_for(cells, decimal):
    text = "Datum;Umsatz\n" + "".join(f"2024-01-0{day};{cell}\n" for day, cell in enumerate(cells, 1))
    if decimal:
        with pytest.raises(rnnsuite.DataError, match="--decimal"):
            read(text)
    assert read(text, decimal=decimal)[0].values[:, 0].tolist() == [968, 1191, -1333]
    assert read("date,rate\n2024-01-01,1.085\n2024-01-02,1.091\n")[0].values[0, 0] == 1.085


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Price,Close,Volume\nTicker,ACME,ACME\nDate,,", ("Close", "Volume")),
        ("Price,Close,Close\nTicker,ACME,ZED\nDate,,", ("Close ACME", "Close ZED")),
        ("date,load,heat\n,MW,°C", ("load", "heat")),
        (",North,South\nDate,sales,sales", ("North sales", "South sales")),
    ],
)
def test_a_header_may_have_several_rows(header, names):
    series, problems = read(header + "".join(f"\n2024-01-0{day},{day},9" for day in range(1, 8)))
    assert (series.names, series.values[0].tolist(), problems.bad_rows) == (names, [1, 9], [])
