from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.history import broadcast_month, history


@given(st.integers(0, 10**6))
def test_the_invoices_bill_the_last_revision(seed):
    documents = history(random_buy(seed), revisions=2)
    orders = [document for document in documents if document.kind == "contract"]
    invoices = [document for document in documents if document.kind == "invoice"]
    assert [order.revision for order in orders] == [0, 1, 2]
    assert sum(invoice.gross for invoice in invoices) == orders[-1].gross > orders[0].gross
    assert len({invoice.invoice_num for invoice in invoices}) == len(invoices)
    assert -invoices[-1].gross <= documents[-1].gross < 0


def test_a_cancelled_buy_ends_at_zero_and_is_not_billed():
    documents = history(random_buy(1, rep_num="ECR268"), is_cancelled=True)
    assert [document.kind for document in documents] == ["rep_order", *["contract"] * 3]
    assert (documents[0].rep_num, documents[-1].gross) == ("268", 0)


def test_broadcast_months():
    assert broadcast_month(date(2019, 12, 30)) == (date(2019, 12, 30), date(2020, 1, 26))
    assert broadcast_month(date(2020, 3, 29)) == (date(2020, 2, 24), date(2020, 3, 29))
