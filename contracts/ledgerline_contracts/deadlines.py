"""How long things may take on a clean stack, in seconds."""

# The gateway gives sanctions and risk this long each.
CHECK_TIMEOUT = 2.0
# Without sanctions or risk, a payment is answered within this time.
CHECK_OUTAGE_ANSWER = 3.0
# Any call is answered within this time, whatever is stopped or frozen behind it.
ANSWER = 6.0
# A booking waits at least this long for a lock or a connection.
LOCK_WAIT = 2.0
# A booking waits at most this long for Redis.
REDIS_WAIT = 0.25
# An idle consumer takes up a new entry of the stream within this time.
CONSUMER_PICKUP = 0.25
# A booking shows on the stream, in insights and in notifications within this time.
CONSUMERS_CURRENT = 5.0
# A chaos configuration is in effect everywhere within this time.
CHAOS_IN_EFFECT = 2.0
# The same, if it drops or rebuilds the history index.
CHAOS_INDEX_CHANGE = 10.0
# Once what was away is back, everything works and is caught up within this time.
RECOVERY = 10.0
# A service answers /healthz within this time of its start.
START = 60.0
# The seed command ends within this time.
SEEDING = 60.0
