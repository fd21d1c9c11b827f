"""The kinds of bug that mechanical mutants showed to be unchecked."""

from tests.mutants.mutant import Edit, Mutant

CONSUMER = "common/consumer.py"

MUTANTS = [
    Mutant("group-needs-a-stream", "G3/a-consumer-creates-its-group-even-*",
           Edit(CONSUMER, "mkstream=True", "mkstream=False"),
           breaks="consumer.group"),
    Mutant("events-are-coerced", "G9/an-unreadable-entry-*",
           Edit(CONSUMER, 'b""))', 'b""), strict=False)'),
           breaks="consumer.dead-letter field.no-coercion"),
    Mutant("fx-waits-too-long-for-redis", "G9/with-redis-frozen-*",
           Edit("fx.py", "deadlines.REDIS_WAIT / 2):\n                cached", "0.9):\n                cached"),
           breaks="outage.redis-wait"),
    Mutant("fx-waits-too-long-to-fill-its-cache", "G9/a-redis-that-holds-up-*",
           Edit("fx.py", "deadlines.REDIS_WAIT / 2):\n                await self._cache", "0.5):\n                await self._cache"),
           breaks="outage.redis-wait"),
    Mutant("rates-refreshed-3-s-before-their-end", "G6/the-spike-returns-*",
           Edit("fx.py", "rate_ttl_seconds / 3", "rate_ttl_seconds - 3"), breaks="fx.refresh"),
    Mutant("a-number-for-a-time-stops-the-consumer", "G9/an-unreadable-entry-*",
           Edit("contracts/fields.py", "isinstance(value, str) and _RFC_3339", "isinstance(value, str) or _RFC_3339"),
           breaks="consumer.dead-letter consumer.goes-on"),
    Mutant("ledger-gives-fx-half-a-second", "G5/a-foreign-payment-outlasts-*",
           Edit("common/peers.py", '"fx": 1.5', '"fx": 0.5'),
           breaks="flag.cold_cache.load"),
    Mutant("version-made-up-at-the-start", "G5/without-redis-*",
           Edit("common/chaos.py", "if self._applied else 0", "if self._applied else 1"),
           breaks="chaos.reported"),
    Mutant("longest-cursor-refused", "G1/the-gateway-and-ledger-understand-*",
           Edit("contracts/public.py", "max_length=512", "max_length=511"),
           breaks="read.gateway"),
]  # fmt: skip
