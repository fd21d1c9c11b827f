"""Traffic beside a scenario keeps its answers, but not without end."""

import itertools

import pytest

from ledgerline_contracts import operations
from ledgerline_support.client.api import Api
from ledgerline_support.client.http import Http
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.traffic import background


def test_huge_answers_end_the_traffic_instead_of_filling_the_memory(serve, monkeypatch):
    monkeypatch.setattr(background, "_MOST_KEPT_MIB", 3)
    server = serve(lambda peer: peer.answer(200, b" " * 2**20))
    plan = itertools.repeat((operations.RATES, {}))

    with Http() as http:
        traffic = background.Traffic(Api(http, {"gateway": server.url}), plan, 100, 60)
        with traffic, pytest.raises(Inconclusive, match="over 3 MiB"):
            traffic.finish()

    assert len(traffic.samples) == 3
