"""The traffic of G7 and G8. Every purchase carries a category."""

from typing import Literal

Activity = Literal["purchase", "foreign purchase", "deposit", "history", "account", "insights"]

# Of every 20 requests.
TRAFFIC_MIX: dict[Activity, int] = {
    "purchase": 9,
    "foreign purchase": 1,
    "deposit": 2,
    "history": 4,
    "account": 3,
    "insights": 1,
}

# A clean stack takes this many requests a second with no error, and with a p95 under this.
BASELINE_RATE = 50
BASELINE_P95_MS = 400
