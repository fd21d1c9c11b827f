"""One HTTP exchange with a target that may be broken, in bounded time and memory."""

from datetime import timedelta
from time import monotonic

from pyreqwest.client import Client, ClientBuilder
from pyreqwest.exceptions import RequestError, RequestTimeoutError
from pyreqwest.response import Response

from .calls import Call, Reply

MAX_BODY_MIB = 1
MAX_BODY = MAX_BODY_MIB << 20

# Each piece that the library reads ahead pins a buffer of several KiB, even a piece of one byte.
# With its default of 64 KiB, one dripping body could hold hundreds of MiB.
READ_AHEAD = 256

# Servers commonly close an idle connection after 5 s, and a call racing that close would fail.
IDLE_KEEP_ALIVE = timedelta(seconds=2)

# The library tells these apart only in the text of an error's causes.
PLAIN_WORDS = {
    "connection refused": "connection refused",
    "connection reset": "connection reset",
    "broken pipe": "connection reset",
    "closed before message completed": "connection closed without an answer",
    "end of file": "connection closed in the middle of the body",
    "unexpected eof": "connection closed in the middle of the body",
    "too large": "headers too large",
    "invalid": "not valid HTTP",
}


def open_client(timeout: float) -> Client:
    return (
        ClientBuilder()
        .timeout(timedelta(seconds=timeout))
        .pool_idle_timeout(IDLE_KEEP_ALIVE)
        .no_proxy()
        .follow_redirects(False)
        .gzip(False)
        .brotli(False)
        .zstd(False)
        .deflate(False)
        .build()
    )


async def exchange(client: Client, call: Call, planned: float, client_timeout: float) -> Reply:
    """Whatever the target does comes back as a reply. A malformed call raises ValueError."""
    request = client.request(call.method, call.url).streamed_read_buffer_limit(READ_AHEAD)
    if call.headers:
        request = request.headers(call.headers)
    if call.body is not None:
        request = request.body_bytes(call.body)
    try:
        async with request.build_streamed() as response:
            reader, body = response.body_reader, bytearray()
            while len(body) <= MAX_BODY:
                if (piece := await reader.read_chunk()) is None:
                    kind = _content_type(response)
                    return Reply(response.status, bytes(body), kind, "", planned, monotonic())
                body += piece
        problem = f"body over {MAX_BODY_MIB} MiB"
    except RequestTimeoutError:
        problem = f"no answer within {client_timeout:g} s"
    except RequestError as error:
        problem = _in_plain_words(error)
    return Reply(0, b"", "", problem, planned, monotonic())


def _content_type(response: Response) -> str:
    try:
        return response.get_header("content-type") or ""
    except ValueError:  # Not ASCII, so not a media type.
        return ""


def _in_plain_words(error: RequestError) -> str:
    causes = [cause["message"] for cause in error.details["causes"] or ()] or [error.message]
    # The outermost cause quotes the URL, which could contain any of the phrases.
    text = " ".join(causes[1:] or causes).lower()
    return next((plain for phrase, plain in PLAIN_WORDS.items() if phrase in text), causes[-1])
