"""What the seed command must produce."""

from pydantic import Field

from .fields import AnswerModel, Count, Id

MIN_ACCOUNTS = 1_000
MIN_TRANSACTIONS = 200_000
# Their ids run from 1.
CATEGORY_COUNT = 12
# The busiest tenth of the accounts holds at least this share of the transactions.
BUSIEST_TENTH_SHARE = 0.25
# Enough history for a full page, yet so little that Postgres prefers the index.
PROBE_TRANSACTIONS = range(100, 201)


class Counts(AnswerModel):
    accounts: Count
    transactions: Count
    categories: Count
    watchlists: Count
    watchlist_names: Count


class Totals(AnswerModel):
    """Sums of `booked_minor` over the seeded rows, without sign and whatever the currency."""

    deposit_minor: Count
    withdrawal_minor: Count
    purchase_minor: Count


class SeedManifest(AnswerModel):
    seed: str = Field(description="The value of SEED.")
    counts: Counts
    totals: Totals
    sample_account_ids: list[Id] = Field(min_length=1)
    sample_transaction_ids: list[Id] = Field(min_length=1)
    probe_account_id: Id = Field(description="A quiet account, with 100 to 200 transactions.")
    digest: str = Field(min_length=1, description="Opaque; differs when the seeded rows differ.")
