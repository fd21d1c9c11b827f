"""What sanctions logged about some screenings."""

import json

from ledgerline_support.client.cases import Cases
from ledgerline_support.common.figures import Figure, Figures


def lookup_figures(lines: list[str], cases: Cases) -> Figures:
    bodies = [json.loads(it.exchange.request_body or "{}") for it in cases.answers]
    names = {name.lower() for it in bodies if (name := it.get("merchant_name"))}
    telling = [line for line in lines if any(name in line.lower() for name in names)]
    look = "whether the gateway passes X-Request-ID on, and what sanctions logs"
    return Figures(
        {
            "number of lookup lines with that id": Figure(len(lines), look=look),
            "number of those lines that hold a merchant's name": Figure.counting(telling, look),
        }
    )
