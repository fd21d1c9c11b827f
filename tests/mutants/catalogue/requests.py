"""G1: one service that handles requests otherwise than the rest, and state that outlives one."""

from tests.mutants.catalogue.money import LISTED, READ_KEY
from tests.mutants.catalogue.places import (
    BOOKKEEPER,
    FIELDS,
    PARSING,
    PAYMENTS,
    PEERS,
    WEB,
    lenient,
)
from tests.mutants.mutant import Edit, Mutant, before

OWN_ID = "G1/every-answer-returns-*"
LEFT_OVER = "G1/nothing-is-left-over-*"
RELAYED = "G1/the-gateway-and-ledger-understand-*"
OFFERED = 'offered = request.headers.get(REQUEST_ID_HEADER, "")'
CONTENT = (
    'content = to_json({"data": data, "error": error, "meta": {"request_id": request_id.get()}})'
)
ID_PATTERN = '"[A-Za-z0-9_-]{1,64}"'


def at(service):
    return f"os.sys.argv[1] == {service!r}"


def reworded(code):
    """Changes `envelope`, a dict, before it is sent."""
    return before(
        WEB,
        "headers = {REQUEST_ID_HEADER",
        f"envelope = json.loads(content)\n{code}\ncontent = json.dumps(envelope)",
    )


# fmt: off
MUTANTS = [
    # Checks that only some services make.
    Mutant("risk-takes-any-size", "G1/a-body-may-have-*",
           Edit(PARSING, "> MAX_BODY_BYTES", f"> MAX_BODY_BYTES and not {at('risk')}"),
           breaks="request.size"),
    Mutant("size-counted-in-characters", "G1/a-body-may-have-*",
           Edit(PARSING, "len(content) >", "len(content.decode(errors='ignore')) >"),
           breaks="request.size"),
    Mutant("sanctions-takes-any-media-type", "G1/a-body-must-be-declared-*",
           Edit(PARSING, '!= "application/json"', f'!= "application/json" and not {at("sanctions")}'),
           breaks="request.media-type"),
    Mutant("chaos-takes-any-media-type", "G1/a-body-must-be-declared-*",
           Edit(PARSING, '!= "application/json"', '!= "application/json" and request.method != "PUT"'),
           breaks="request.media-type"),
    Mutant("media-type-found-anywhere", "G1/a-body-must-be-declared-*",
           before(PARSING, "if media_type.strip()", "if re.search(r'application/json\\b', request.headers.get('content-type', '')):\n    media_type = 'application/json'"),
           breaks="request.media-type"),
    Mutant("closing-brace-after-the-json-ignored", "G1/a-body-that-is-not-*",
           Edit(PARSING, "from_json(content,", "from_json(content[:-1] if content.count(b'}') > content.count(b'{') else content,"),
           breaks="request.json"),
    Mutant("trailing-comma-allowed", "G1/a-body-that-is-not-*",
           Edit(PARSING, "from_json(content,", "from_json(content.replace(b',}', b'}'),"),
           breaks="request.json"),
    Mutant("risk-ignores-unknown-keys", "G1/no-further-key-*",
           *lenient(f"if {at('risk')}: data = {{k: v for k, v in data.items() if k in model.model_fields}}"),
           breaks="field.closed"),
    Mutant("ledger-trusts-the-holder-name", "G1/an-account-needs-*",
           *lenient(f"if {at('ledger')} and isinstance(data.get('holder_name'), str): data['holder_name'] = data['holder_name'][:200]"),
           breaks="field.name-length"),
    Mutant("ledger-trusts-the-key", "G1/a-key-is-an-opaque-*",
           Edit(BOOKKEEPER, READ_KEY, "key = request.headers.get('idempotency-key')"),
           breaks="key.format"),
    Mutant("notifier-trusts-the-limit", "G1/a-page-has-1-*",
           Edit("notifier.py", "parsing.limit(request)", "int(request.query_params.get('limit', 20))"),
           breaks="list.limit", throws=True),
    Mutant("insights-takes-any-uuid-form", "G1/what-does-not-exist-*",
           Edit(PARSING, "re.fullmatch(UUID_PATTERN,", f"re.fullmatch(UUID_PATTERN.replace('-[', '-?[').replace('}}-', '}}-?').replace('??', '?') if {at('insights')} else UUID_PATTERN,"),
           breaks="request.unknown-id"),
    Mutant("amount-bounds-left-to-ledger", "G1/refusals-rank-*",
           Edit(FIELDS, "le=MAX_AMOUNT_MINOR", f"le=MAX_AMOUNT_MINOR * (10 if {at('gateway')} else 1)"),
           breaks="pay.refusal-rank"),
    Mutant("only-version-4-uuids", "G1/a-payment-needs-its-*",
           Edit(FIELDS, "re.fullmatch(UUID_PATTERN, value)", "re.fullmatch(UUID_PATTERN, value) and value[14] == '4'"),
           breaks="pay.existence"),
    Mutant("dollar-matches-before-a-newline", "G1/kind-is-* G1/currency-is-*",
           *lenient("for key in {'kind', 'currency'} & set(data):\n    if type(data[key]) is str: data[key] = data[key].removesuffix('\\n')"),
           breaks="field.words"),
    Mutant("replacement-character-refused", "G1/merchant-name-has-no-*",
           *lenient("if '\\ufffd' in str(data.get('merchant_name')): data['merchant_name'] = ''"),
           breaks="field.name-characters"),
    Mutant("routes-matched-by-prefix", "G1/an-unknown-route-*",
           before(WEB, "request = Request(scope)", "scope['path'] = re.sub('^/healthz\\\\w+$', '/healthz', scope['path'])"),
           breaks="request.unknown-path"),

    # The shape of answers.
    Mutant("empty-list-as-null", "G1/an-account-with-no-bookings-*",
           reworded("if (envelope['data'] or {}).get('categories') == []: envelope['data']['categories'] = None"),
           breaks="answer.complete"),
    Mutant("null-cursor-omitted", "G1/an-account-with-no-bookings-*",
           reworded(f"if {at('notifier')} and envelope['data']: envelope['data'].pop('next_cursor', None)"),
           breaks="answer.complete"),
    Mutant("empty-details-omitted", "G1/an-unknown-route-*",
           reworded(f"if {at('fx')} and envelope['error']: del envelope['error']['details']"),
           breaks="answer.complete"),

    # Request ids.
    Mutant("request-id-in-a-global", OWN_ID,
           Edit("common/logs.py", 'ContextVar("request_id", default="-")',
                "type('Shared', (), {'it': '-', 'get': lambda self: self.it, 'set': lambda self, it: setattr(self, 'it', it)})()"),
           breaks="request-id.returned"),
    Mutant("request-id-lost-on-413", OWN_ID,
           before(WEB, CONTENT, "if status == 413:\n    request_id.set(uuid4().hex)"),
           breaks="request-id.returned"),
    Mutant("request-id-header-only-on-health", OWN_ID,
           Edit(WEB, "headers = {REQUEST_ID_HEADER: request_id.get()}", "headers = {} if status == 201 else {REQUEST_ID_HEADER: request_id.get()}"),
           breaks="request-id.returned"),
    Mutant("repeat-returns-the-first-request-id", OWN_ID,
           Edit(PAYMENTS, "class Payments:", "from ..common.logs import request_id\nFIRST = {}\nclass Payments:"),
           before(PAYMENTS, LISTED, "if key:\n    request_id.set(FIRST.setdefault((payment.account_id, key), request_id.get()))"),
           breaks="request-id.returned"),
    Mutant("request-id-from-the-clock", OWN_ID,
           Edit(WEB, "else uuid4().hex", "else f'{os.getpid()}-{int(time.time())}'"),
           breaks="request-id.replaced"),
    Mutant("only-long-request-ids-kept", "G1/a-well-formed-request-id-*",
           Edit(WEB, ID_PATTERN, ID_PATTERN.replace("1,", "8,")),
           breaks="request-id.kept"),
    Mutant("request-id-range-from-A-to-z", "G1/a-well-formed-request-id-*",
           Edit(WEB, ID_PATTERN, ID_PATTERN.replace("A-Za-z", "A-z")),
           breaks="request-id.replaced"),
    Mutant("request-id-not-passed-to-fx", RELAYED,
           before(PEERS, "if key:", "if service == 'fx':\n    del headers[REQUEST_ID_HEADER]"),
           breaks="request-id.downstream"),

    # What one request leaves to the next.
    Mutant("request-id-stays-with-the-connection", LEFT_OVER,
           Edit(WEB, "class RequestIdMiddleware:", "LAST = {}\nclass RequestIdMiddleware:"),
           Edit(WEB, OFFERED, "offered = LAST[scope['client']] = request.headers.get(REQUEST_ID_HEADER) or LAST.get(scope['client'], '')"),
           breaks="request.alone"),
    Mutant("key-stays-with-the-connection", LEFT_OVER,
           Edit(PAYMENTS, "class Payments:", "LAST = {}\nclass Payments:"),
           Edit(PAYMENTS, READ_KEY, "key = LAST[request.client] = parsing.idempotency_key(request) or LAST.get(request.client)"),
           breaks="request.alone"),
    Mutant("unread-body-taken-for-the-next-request", LEFT_OVER,
           before(PARSING, "ModelT = TypeVar(", "UNREAD = {}"),
           before(PARSING, 'raise ApiError("unsupported_media_type"', "UNREAD[request.client] = await request.body()"),
           Edit(PARSING, "content = bytearray()", "content = bytearray(UNREAD.pop(request.client, b''))"),
           breaks="request.alone"),
    Mutant("screening-result-in-a-shared-field", "G1/payments-that-arrive-together-*",
           Edit(PAYMENTS, LISTED, "self.listed = await self._is_listed(payment.merchant_name)\n"
                "        await self._peers.call(operations.RISK_SCORE, payment)\n        if self.listed:"),
           breaks="request.alone"),
    Mutant("refusal-keeps-its-connection", "G1/refusals-and-repeats-*",
           before(BOOKKEEPER, "raise ApiError(refusal,", "self.kept = [*getattr(self, 'kept', []), await self._database._pool.acquire(timeout=1)]"),
           breaks="outage.no-leak"),
    Mutant("unknown-account-keeps-its-connection", "G1/refusals-and-repeats-*",
           Edit("common/database.py", "        except (TimeoutError, exceptions.Lock",
                f"        except ApiError:\n            if {at('notifier')}:\n                self._closing.add(await self._pool.acquire())\n            raise\n"
                "        except (TimeoutError, exceptions.Lock"),
           breaks="outage.no-leak"),

    # Answers of another implementation.
    Mutant("unknown-key-in-an-answer-refused", RELAYED,
           Edit("contracts/internal.py", "    declined: bool", "    model_config = {'extra': 'forbid'}\n    declined: bool"),
           breaks="answer.unknown-keys"),
    Mutant("cursor-pasted-into-the-url", RELAYED,
           Edit(PEERS, "params=query,", "params=query and '&'.join(f'{k}={v}' for k, v in query.items()),"),
           breaks="read.gateway"),
    Mutant("gateway-takes-cursors-for-its-own", RELAYED,
           Edit(PARSING, "position = cursor(request, _CURSOR)", "position = re.sub('[^0-9a-f-]', '', cursor(request, _CURSOR) or '')"),
           breaks="read.gateway"),
    Mutant("answer-read-by-its-content-length", RELAYED,
           Edit(PEERS, "await response.read()", "(await response.read())[: response.content_length or (None if operation.method == 'POST' else 0)]"),
           breaks="read.gateway"),

    # Logs.
    Mutant("repeated-screening-not-logged", "G1/a-merchants-name-*",
           Edit("sanctions.py", "calls = count(1)", "calls, seen = count(1), set()"),
           Edit("sanctions.py", 'log.info("lookup', 'asked in seen or seen.add(asked) or log.info("lookup'),
           breaks="log.lookup"),
    Mutant("logs-buffered", "G1/the-request-id-is-passed-*",
           before("common/logs.py", "handler.addFilter(", "handler.setStream(open(1, 'w', buffering=1 << 16, closefd=False))\nhandler.flush = lambda: None"),
           breaks="log.output"),
]
# fmt: on
