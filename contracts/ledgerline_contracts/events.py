"""What is kept in Redis."""

from .fields import AnswerModel
from .public import Booking

STREAM = "ledgerline:transactions"
EVENT_FIELD = "event"

# A consumer copies an entry that it cannot read here, adds these two fields, and acknowledges it.
DEAD_STREAM = "ledgerline:dead"
DEAD_GROUP_FIELD = "group"
DEAD_ENTRY_FIELD = "entry_id"

# Both the key, which holds a ChaosState as JSON, and the channel, on which that is announced.
CHAOS_KEY = "ledgerline:chaos"

# Holds Rates as JSON, and expires one `rate_ttl_seconds` after each load.
RATES_KEY = "ledgerline:fx:rates"


class BookingEvent(AnswerModel):
    """The JSON in the field `event` of a stream entry. `booking.id` identifies the event."""

    booking: Booking
