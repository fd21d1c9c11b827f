"""How long things may take on a clean stack, in seconds."""

# The gateway gives sanctions and risk this long each, and then answers within the second figure.
CHECK_TIMEOUT = 2.0
CHECK_OUTAGE_ANSWER = 3.0
# Any call is answered within this time, whatever is stopped or frozen behind it.
ANSWER = 6.0
# A booking waits at least this long for a lock or a connection, and at most that long for Redis.
LOCK_WAIT = 2.0
REDIS_WAIT = 0.25
# An idle consumer takes up a new entry of the stream within this time.
CONSUMER_PICKUP = 0.25
# A booking shows in insights and notifications within this time.
CONSUMERS_CURRENT = 5.0
# A chaos configuration is in effect everywhere within this time; longer if the index changes.
CHAOS_IN_EFFECT = 2.0
CHAOS_INDEX_CHANGE = 10.0
# Once what was away is back, everything works and is caught up within this time.
RECOVERY = 10.0
# A service answers /healthz within this time of its start.
START = 60.0
SEEDING = 60.0
