"""6.13: a purchase with no category, and its neighbours."""

from collections.abc import Iterator

from ledgerline_contracts import logs
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.request_log import RequestLog
from ledgerline_support.oracle.books import Books

from .arms import Reading


def purchase_without_category(books: Books) -> Iterator[Reading]:
    bank, counter = books.bank, RequestLog(books.stack, ["ledger"])
    payment = bank.send(
        bank.payload(books.bank.account, category_id=None), request_id=counter.request_id
    )
    answer = payment.answer()
    if answer.error:
        answer.expect("internal_error")
        payment.attempt.known_unbooked = True
        if logs.trace_frames(logs.as_text(answer.exchange.body.decode())):
            raise answer.failure("500 with no stack trace in the body", "a file name and line")
        # Some frameworks answer first and log afterwards.
        wait_until(lambda: len(counter.unhandled_trace("ledger")) >= 2, 1)
    yield Reading("number of 500 answers", bool(answer.error))
    frames = counter.unhandled_trace("ledger")
    yield Reading("number of logged frames with a file and a line", len(frames))
    others: list[dict[str, object]] = [
        {},
        {"kind": "deposit", "category_id": None},
        {"kind": "withdrawal", "category_id": None},
    ]
    answers = [bank.pay(bank.payload(books.bank.account, **changes)) for changes in others]
    yield Reading("number of other payments refused", sum(bool(it.error) for it in answers))
