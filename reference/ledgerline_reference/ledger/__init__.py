"""Ledger: accounts, bookings and history."""

from ledgerline_contracts import operations

from ..common.database import Database
from ..common.peers import Peers
from ..common.runtime import Runtime
from ..common.web import Handlers
from . import idempotency, outbox
from .accounts import Accounts
from .bookkeeper import Bookkeeper
from .history import History

POOL_SIZE = 16


async def start(runtime: Runtime) -> Handlers:
    database = await Database.open(POOL_SIZE, own_tables=idempotency.TABLE + outbox.TABLE)
    # Background work has its own connections, so that a starved pool holds up callers only.
    background = await Database.open(size=2)

    async def size_pool() -> None:
        starved = runtime.chaos.flags.get("pool_starvation")
        await database.resize(starved.size if starved else POOL_SIZE)

    relay = outbox.Relay(background, runtime.redis)
    accounts = Accounts(database)
    bookkeeper = Bookkeeper(database, runtime.chaos, Peers(runtime), relay)
    history = History(database, runtime.chaos)
    runtime.chaos.on_change += [size_pool, lambda: history.adapt_index(background)]
    runtime.keep_running(relay.publish)
    return {
        operations.LEDGER_OPEN_ACCOUNT: accounts.open,
        operations.LEDGER_LIST_ACCOUNTS: accounts.page,
        operations.LEDGER_GET_ACCOUNT: accounts.read,
        operations.LEDGER_PAY: bookkeeper.pay,
        operations.LEDGER_GET_BOOKING: history.booking,
        operations.LEDGER_HISTORY: history.page,
        operations.LEDGER_CATEGORIES: history.categories,
    }
