"""Mutants thought up from the contract alone, with no sight of the scenarios."""

from tests.mutants.mutant import Edit, Mutant, before

# fmt: off
MUTANTS = [
    # A key that was booked with another payload is refused, also if the repeat only omits a field.
    Mutant("repeat-compares-only-sent-fields", "G1/a-key-cannot-be-*", Edit(
        "ledger/idempotency.py", "for field, value in payment):",
        "for field, value in payment if value is not None):")),
    # An Idempotency-Key is opaque: a comma in it does not make it a list of header values.
    Mutant("key-cut-at-comma", "G1/a-key-is-an-opaque-*", Edit(
        "gateway/payments.py", "payment, key=key)",
        'payment, key=key and (key.split(",")[0].strip() or key))')),
    # Existence ranks above idempotency, for the category as well as for the account.
    Mutant(
        "key-outranks-missing-category", "G1/refusals-rank-*",
        Edit("ledger/bookkeeper.py",
             '        if payment.category_id and not row["category_name"]:\n'
             '            raise ApiError("not_found", "There is no such category.")\n', ""),
        before("ledger/bookkeeper.py", 'balance = account["balance_minor"] + change',
               "if payment.category_id and not category_name:\n"
               '    raise ApiError("not_found", "There is no such category.")')),
    # A name is stored and returned as given, with no Unicode normalisation.
    Mutant(
        "holder-name-composed", "G1/holder-name-*",
        before("ledger/accounts.py", "from uuid import", "import unicodedata"),
        Edit("ledger/accounts.py", "asked.holder_name,",
             'unicodedata.normalize("NFC", asked.holder_name),')),
    # A valid body is taken, chunked or not, wherever its chunks happen to divide a character.
    Mutant("body-decoded-chunk-by-chunk", "G1/a-body-may-arrive-*", Edit(
        "common/parsing.py", "content += chunk", "content += chunk.decode().encode()")),
    # The gateway gives sanctions and risk 2 s each, not 2 s between them.
    Mutant(
        "checks-share-one-deadline", "G9/sanctions-and-risk-*",
        before("gateway/payments.py", "if await self._is_listed(",
               "deadline = asyncio.get_running_loop().time() + deadlines.CHECK_TIMEOUT"),
        Edit("gateway/payments.py",
             "        score = await self._peers.call(operations.RISK_SCORE, payment)\n",
             "        try:\n"
             "            async with asyncio.timeout_at(deadline):\n"
             "                score = await self._peers.call(operations.RISK_SCORE, payment)\n"
             "        except TimeoutError:\n"
             '            raise ApiError("dependency_timeout", "risk took too long.") from None\n'
             )),
    # Without sanctions a payment is answered within 3 s, however many attempts are made.
    Mutant("each-screening-attempt-has-its-own-timeout", "G6/the-storm-ends-*", Edit(
        "gateway/payments.py", "asyncio.timeout(deadlines.CHECK_TIMEOUT)",
        "asyncio.timeout(None)")),
    # Under healthcheck_cascade the gateway calls all six others, whatever any of them says.
    Mutant("cascade-stops-at-first-failure", "G6/a-dead-service-*", Edit(
        "gateway/__init__.py",
        "            probes = [peers.call(operations.HEALTH[service])"
        " for service in DOWNSTREAM]\n"
        "            await asyncio.gather(*probes, return_exceptions=True)\n",
        "            for service in DOWNSTREAM:\n"
        "                try:\n"
        "                    await peers.call(operations.HEALTH[service])\n"
        "                except Exception:\n"
        "                    break\n")),
    # The channel carries the same ChaosState as the key, with every default filled in.
    Mutant("announcement-lacks-defaults", "G5/a-configuration-is-stored-*", Edit(
        "gateway/chaos_control.py", "pipeline.publish(CHAOS_KEY, state.model_dump_json())",
        'sent = config.model_dump(mode="json", exclude_unset=True)\n'
        '            pipeline.publish(CHAOS_KEY, json.dumps(sent | {"version": version}))')),
    # A new configuration takes effect even if only a parameter of a flag that stays on changed.
    Mutant("pool-resized-only-when-flag-flips", "G6/only-a-few-bookings-*", before(
        "ledger/__init__.py", "await database.resize(",
        "if starved and database._pool.get_max_size() < POOL_SIZE:\n    return")),
    # Every booking's event reaches the stream, also one that commits after a later one.
    Mutant("outbox-cleared-up-to-last-id", "G3/bookings-that-commit-*", Edit(
        "ledger/outbox.py", 'WHERE id = ANY($1)", [row["id"] for row in rows]',
        'WHERE id <= $1", rows[-1]["id"]')),
    # Under unbounded_cache risk keeps memory up to the ceiling; what it gave back does not count.
    Mutant("released-memory-still-counts", "G6/risk-keeps-memory-*", Edit(
        "risk.py", "self._kept.clear()\n        self._kept_bytes = 0", "self._kept.clear()")),
    # Users' text never goes into the lookup line, not even for a merchant that is listed.
    Mutant("lookup-line-names-the-hit", "G1/a-merchants-name-*", Edit(
        "sanctions.py", 'log.info("lookup in watchlist %s", asked.list_id or "1 to 8")',
        "hit = any((it, screening_form(asked.merchant_name)) in listed for it in WATCHLISTS)\n"
        '        note = f": hit for {asked.merchant_name}" if hit else ""\n'
        '        log.info("lookup in watchlist %s%s", asked.list_id or "1 to 8", note)')),
    # Fx loads its key anew at each change of the configuration, not just at a change of its own.
    Mutant(
        "rates-reloaded-only-for-own-settings", "G5/each-change-renews-*",
        before("fx.py", "self._reconfigured = asyncio.Event()", "self._settings = None"),
        Edit("fx.py",
             "        await self._cache(await self._read())\n        self._reconfigured.set()\n",
             '        own = self._chaos.state.rate_ttl_seconds, self._chaos.flags.get("cold_cache")'
             "\n"
             "        if own != self._settings:\n"
             "            await self._cache(await self._read())\n"
             "            self._settings = own\n"
             "            self._reconfigured.set()\n")),
    # Insights takes in only the rows marked seeded; bookings before its first start count once.
    Mutant("first-start-takes-in-every-row", "G3/bookings-from-before-*", Edit(
        "insights.py", "FROM transactions WHERE seeded GROUP BY", "FROM transactions GROUP BY")),
    # Notifier has a notification for each booking, also one whose merchant has the longest name.
    Mutant("message-column-as-short-as-a-name", "G1/merchant-name-has-1-*", Edit(
        "notifier.py", "message        text NOT NULL", "message        varchar(200) NOT NULL"),
        throws=True),
    # An unreadable entry is copied to the dead stream with its fields, which need not be text.
    Mutant("dead-letter-copied-as-text", "G9/an-unreadable-entry-*", Edit(
        "common/consumer.py", "**fields,",
        '**{name: value.decode(errors="replace") for name, value in fields.items()},')),
    # An event's time is RFC 3339 with any offset; one that does not end in Z is still an event.
    Mutant("event-time-must-end-in-z", "G9/an-event-that-overtakes-*", Edit(
        "common/consumer.py", "        except ValidationError:\n",
        "            sent = json.loads(fields[events.EVENT_FIELD.encode()])\n"
        '            if not sent["booking"]["created_at"].endswith("Z"):\n'
        '                raise ValueError("not an instant")\n'
        "        except ValueError:\n")),
    # Another SEED gives other transactions and another digest, also if it is not a number.
    Mutant("seed-read-as-a-number", "G4/another-seed-*", Edit(
        "seed/rows.py", "random.Random(seed)",
        'random.Random(str(int(seed)) if seed.isdecimal() else "0")')),
    # Seeded rows obey the rules for payments, so a foreign one is rounded half to even.
    Mutant(
        "seeded-conversions-truncated", "G4/the-seeded-rows-obey-*",
        Edit("seed/rows.py", "convert(amount, self._rates[currency, account.currency])",
             "int(amount * self._rates[currency, account.currency])")),
]
# fmt: on
