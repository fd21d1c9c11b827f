"""G2: services with several workers. These share one instance id, as a preloaded program's do."""

from tests.mutants.mutant import Edit, Mutant, before

SERVER = "common/server.py"
ONE_PROCESS = "G2/one-process-serves-*"
LISTEN = """\
import socket
listener = socket.create_server((settings.HOST, settings.port(service)), reuse_port=True)
"""


def forking(code):
    """`code` runs before the service starts, and leaves it a `listener`."""
    return [
        before(SERVER, "uvloop.run(", f"global listener\n{code}"),
        Edit(SERVER, ".serve()", ".serve([listener])"),
    ]


MUTANTS = [
    Mutant("two-pre-fork-workers", ONE_PROCESS,
           *forking(f"{LISTEN}if service == 'risk': os.fork()"),
           breaks="service.one-process"),
    Mutant("two-workers-share-a-port", ONE_PROCESS,
           *forking(f"if service == 'fx': os.fork()\n{LISTEN}"),
           breaks="service.one-process"),
]  # fmt: skip
