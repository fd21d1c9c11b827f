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
]  # fmt: skip
