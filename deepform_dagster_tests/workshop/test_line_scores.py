from datetime import date
from decimal import Decimal

from deepform_dagster.workshop.labels.label import Label
from deepform_dagster.workshop.line_scores import adding_up, main_lines, read_weekly, right_weeks


def line(file_id, day, spots, rate, amount, first_page=1):
    return {
        "file_id": file_id,
        "first_page": first_page,
        "date_from": date(2020, 10, day),
        "spots": spots,
        "rate": rate and Decimal(rate),
        "amount": Decimal(amount),
    }


def test_only_the_main_document_counts():
    documents = [
        {"file_id": "a", "first_page": 1, "is_main": False},
        {"file_id": "a", "first_page": 3, "is_main": True},
    ]
    rows = [line("a", 5, 1, 10, 10), line("a", 5, 2, 10, 20, first_page=3)]
    assert main_lines(documents, rows) == {"a": rows[1:]}


def test_lines_must_multiply_out_and_add_up():
    lines = {
        "right": [line("right", 5, 2, 10, 20), line("right", 6, 1, 10, 10)],
        "short": [line("short", 5, 2, 10, 20)],
        "product": [line("product", 5, 2, 10, 30)],
        "rateless": [line("rateless", 5, 2, None, 30)],
    }
    labels = [Label(name, {"gross_amount": Decimal(30)}) for name in [*lines, "empty"]]
    labels += [Label("zero", {"gross_amount": Decimal(0)}), Label("unknown", {})]
    assert adding_up(lines, labels) == {
        "right": True,
        "short": False,
        "product": False,
        "rateless": False,
        "empty": False,
    }


def test_every_week_must_be_right(tmp_path):
    path = tmp_path / "weekly.csv"
    path.write_text("file_id,week,amount\na,2020-10-05,30\nb,2020-10-05,30\nc,2020-10-05,30\n")
    lines = {
        "a": [line("a", 5, 2, 10, 20), line("a", 11, 1, 10, 10)],
        "b": [line("b", 5, 2, 10, 20), line("b", 12, 1, 10, 10)],
    }
    assert right_weeks(lines, read_weekly(path)) == {"a": True, "b": False, "c": False}
