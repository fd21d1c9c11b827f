"""Plain log lines, each with the id of the request that caused it."""

import logging
import sys
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="-")
log = logging.getLogger("ledgerline")


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, handlers=log_handlers())
    # Uvicorn would repeat the stack trace that the handler of unhandled errors has logged.
    logging.getLogger("uvicorn.error").addFilter(lambda it: "Exception in ASGI" not in str(it.msg))


def log_handlers() -> list[logging.Handler]:
    def add_request_id(record: logging.LogRecord) -> bool:
        record.request_id = request_id.get()
        return True

    handler = logging.StreamHandler(sys.stdout)
    handler.addFilter(add_request_id)
    layout = "%(asctime)s %(levelname)s [%(request_id)s] %(message)s"
    handler.setFormatter(logging.Formatter(layout))
    return [handler]
