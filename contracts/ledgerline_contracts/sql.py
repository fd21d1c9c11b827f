"""The tables that the suite reads, and the query by which it judges the history index."""

TABLE_NAMES = ("accounts", "categories", "transactions", "watchlist", "fx_rates", "seed_manifest")

TABLES = """\
CREATE EXTENSION IF NOT EXISTS pg_stat_statements;

-- Written by the seed and by ledger. A booking locks its account's row, and balance_minor is
-- the balance that it checks.
CREATE TABLE accounts (
    id            uuid PRIMARY KEY,
    holder_name   text NOT NULL,
    currency      text NOT NULL,
    balance_minor bigint NOT NULL DEFAULT 0,
    last_seq      bigint NOT NULL DEFAULT 0,
    seeded        boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- Written by the seed.
CREATE TABLE categories (
    id   smallint PRIMARY KEY,
    name text NOT NULL
);

-- Written by the seed and by ledger. balance_minor is the balance just after the booking.
CREATE TABLE transactions (
    id            uuid NOT NULL,
    account_id    uuid NOT NULL,
    seq           bigint NOT NULL,
    kind          text NOT NULL,
    amount_minor  bigint NOT NULL,
    currency      text NOT NULL,
    merchant_name text NOT NULL,
    category_id   smallint,
    booked_minor  bigint NOT NULL,
    balance_minor bigint NOT NULL,
    seeded        boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- Written by the seed. list_id runs from 1 to 8. Names are stored as people write them, and each
-- list has a name of its own that is ASCII, in mixed case and of several words.
CREATE TABLE watchlist (
    list_id smallint NOT NULL,
    name    text NOT NULL,
    PRIMARY KEY (list_id, name)
);

-- Written by the seed: one row for each ordered pair of different currencies. A rate lies
-- between 0.5 and 2, and has 2 to 6 decimal places, of which the last is odd, so that some
-- amounts convert to an exact half.
CREATE TABLE fx_rates (
    base  text NOT NULL,
    quote text NOT NULL,
    rate  numeric NOT NULL,
    PRIMARY KEY (base, quote)
);

-- Written by the seed: one row.
CREATE TABLE seed_manifest (
    manifest jsonb NOT NULL
);
"""

CREATE_HISTORY_INDEX = (
    "CREATE INDEX IF NOT EXISTS transactions_history ON transactions (account_id, seq)"
)
DROP_HISTORY_INDEX = "DROP INDEX IF EXISTS transactions_history"

INDEXES = f"""\
-- A seed is several times faster if it loads its rows before this part. It ends with ANALYZE.
ALTER TABLE transactions
    ADD PRIMARY KEY (id),
    ADD FOREIGN KEY (account_id) REFERENCES accounts,
    ADD FOREIGN KEY (category_id) REFERENCES categories;

-- No other index on transactions may start with account_id or seq.
{CREATE_HISTORY_INDEX};
"""

SCHEMA = f"{TABLES}\n{INDEXES}"

# $1 is the account, $2 the seq to stay below, $3 the number of rows.
HISTORY_QUERY = (
    "SELECT * FROM transactions WHERE account_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3"
)
