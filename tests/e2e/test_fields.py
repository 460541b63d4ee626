"""`sluice fields`: its sample, and how it prints what it found."""

import csv
import json
import re

import pytest

from harness import Record
from harness.terminal import on_terminal

T0 = 1_760_000_000_000


@pytest.fixture(scope="module")
def events(kafka):
    """Only the oldest 500 of its 1,500 records have `old`."""

    def event(number):
        value = {"id": f"id-{number}", "status": "PAID" if number % 10 else "FAILED"}
        value |= {"old": True} if number < 500 else {}
        return Record(json.dumps(value), "k", 0, T0 + number)

    return kafka.topic(*map(event, range(1500)))


@pytest.fixture
def fields(sluice, kafka, events):
    return lambda *flags: sluice.run("fields", events, "-b", kafka.address, *flags)


def by_path(result):
    assert result.status == 0, result
    return {field["path"]: field for field in result.records}


def test_the_sample_is_the_newest_thousand_and_is_stated(fields):
    result = fields()
    found = by_path(result)
    assert list(found) == ["$.id", "$.status", "key"]
    assert found["$.status"]["top"] == [
        {"value": "PAID", "count": 900},
        {"value": "FAILED", "count": 100},
    ]
    assert result.stderr.endswith(
        "), a sample of the newest 1,000 records; --all describes the whole range\n"
    )
    assert fields("--stats").stats["sample"] is True


def test_all_covers_the_range(fields):
    result = fields("--all", "--top", 1, "--stats")
    found = by_path(result)
    assert (found["$.old"]["count"], found["$.old"]["records"]) == (500, 1500)
    assert found["$.status"]["top"] == [{"value": "PAID", "count": 1350}]
    assert (result.stats["stop"], result.stats["sample"]) == ("end", False)


@pytest.mark.parametrize(
    ("flags", "records", "said"),
    [
        (["--where", "$.status = FAILED"], 150, "reached the end\n"),
        (["--contains", "PAID"], 1000, "a sample of the newest 1,000 matches"),
        (["--to-offset", 99], 100, "reached the end\n"),
        (["--recent", 20, "--contains", "FAILED"], 2, "a sample of the newest 20 records"),
        (["--limit", 7], 7, "a sample of the first 7 records"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_it_takes_a_reads_filters_and_range(fields, flags, records, said):
    result = fields(*flags)
    assert by_path(result)["key"]["records"] == records
    assert said in result.stderr


def test_a_ceiling_marks_every_form(fields):
    def cut(form):
        result = fields("--all", "--max-scan", 10, "--output", form)
        assert result.status == 3
        assert "the summary is partial" in result.stderr
        return result

    assert {field["partial"] for field in cut("json").records} == {True}
    assert cut("table").lines[-1].startswith("Partial: ")
    *rows, last = csv.DictReader(cut("csv").lines, strict=True)
    assert [row["count"] for row in rows] == ["10"] * 4
    assert last["path"].startswith("Partial: ")


def test_a_terminal_gets_a_table_that_fits(sluice, kafka, events):
    env = {"NO_COLOR": "1", "COLUMNS": "80"}
    _, shown = on_terminal(sluice, "fields", events, "-b", kafka.address, "--all", env=env)
    assert max(map(len, shown.splitlines())) <= 80
    assert re.search(r"\n\$\.status +string +100% +2  PAID \(1,350\), FAILED \(150\)\n", shown)
    assert re.search(r"\n\$\.old +boolean +33\.3% +1  true \(500\)\n", shown)


def test_a_table_shows_an_estimate_as_a_range(sluice, kafka):
    values = ["common" if number % 2 else f"rare-{number}" for number in range(10_000)]
    topic = kafka.topic(*(json.dumps({"a": value}) for value in values))
    result = sluice.run("fields", topic, "-b", kafka.address, "--all", "--output", "table")
    bounds = re.search(r"many  common \(([\d,]+) to ([\d,]+)\)", result.stdout).groups()
    least, most = (int(bound.replace(",", "")) for bound in bounds)
    assert least <= 5000 <= most
    assert "is an estimate" in result.lines[-1]
