"""Files of the reference, and statements in them, that many patches aim at."""

from tests.mutants.mutant import Edit

FIELDS = "contracts/fields.py"
PUBLIC = "contracts/public.py"
MONEY = "contracts/money.py"
PARSING = "common/parsing.py"
WEB = "common/web.py"
PEERS = "common/peers.py"
CHAOS = "common/chaos.py"
CONSUMER = "common/consumer.py"
RUNTIME = "common/runtime.py"
DATABASE = "common/database.py"
PAYMENTS = "gateway/payments.py"
CONTROL = "gateway/chaos_control.py"
BOOKKEEPER = "ledger/bookkeeper.py"
KEYS = "ledger/idempotency.py"
HISTORY = "ledger/history.py"
OUTBOX = "ledger/outbox.py"
SEED = "seed/__init__.py"
ROWS = "seed/rows.py"

PAY_AT_LEDGER = "return await self._peers.call(operations.LEDGER_PAY, payment, key=key)"
SCORE_AT_RISK = "score = await self._peers.call(operations.RISK_SCORE, payment)"


def lenient(code):
    """Changes the parsed object `data` before it is validated, as a lax decoder would."""
    indented = "\n".join(f"    {line}" for line in code.splitlines())
    return (
        Edit(
            PARSING,
            "model.model_validate(await _json(request))",
            "_lax(model, await _json(request))",
        ),
        Edit(
            PARSING,
            "async def _json(",
            "def _lax(model, data):\n  if isinstance(data, dict):\n"
            f"{indented}\n  return model.model_validate(data)\n\nasync def _json(",
        ),
    )


def on_error(file, statement, fallback, when="True"):
    """Wraps a one-line statement of a method, so that an ApiError leads to `fallback`."""
    return Edit(
        file,
        statement,
        f"try:\n            {statement}\n        except ApiError as problem:\n"
        f"            code = problem.error.code\n            if not ({when}):\n"
        f"                raise\n            {fallback}",
    )


def timeout(service, seconds):
    return Edit(PEERS, "\nclass Peers:", f"\n_TIMEOUTS[{service!r}] = {seconds}\nclass Peers:")
