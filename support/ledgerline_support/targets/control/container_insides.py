"""The insides of a service that is a container. Its sockets are seen only if it has a shell."""

import re
import signal
import struct
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv6Address, ip_address

from docker.errors import APIError

from ledgerline_contracts.services import DEFAULT_PORTS
from ledgerline_support.stack.insides import Address, Socket
from ledgerline_support.stack.ports import is_loopback

from .containers import Container, engine_errors

_LIST = "cat /proc/net/tcp /proc/net/tcp6; ls -l /proc/[0-9]*/fd/"
# A line of /proc/net/tcp in the state ESTABLISHED or LISTEN. It ends with the inode.
_ROW = re.compile(r"^ *\d+: \w+:(\w{4}) (\w+):(\w{4}) (01|0A)(?: +\S+){5} +(\d+)", re.MULTILINE)
_HOLDER = re.compile(r"^/proc/(\d+)/fd/:$|socket:\[(\d+)\]", re.MULTILINE)


class ContainerInsides:
    def __init__(self, container: Container, project: Mapping[str, Container]) -> None:
        self._container = container
        self._project = project
        self.port = next(port for name, port in DEFAULT_PORTS.items() if name == container.name)

    def environment(self) -> Mapping[str, str]:
        return self._container.environment

    def process_count(self) -> int:
        with engine_errors(f"list the processes of {self._container.name}"):
            return len(self._container.container.top()["Processes"])

    def sockets(self) -> list[Socket]:
        printed = self._shell(_LIST)
        by_inode = {
            inode: (int(port, 16), (_host(host), int(far_port, 16)) if state == "01" else None)
            for port, host, far_port, state, inode in _ROW.findall(printed)
        }
        found, pid = [], 0
        for holder, inode in _HOLDER.findall(printed):
            pid = int(holder or pid)
            if inode in by_inode:
                found.append(Socket(pid, *by_inode[inode]))
        return found

    def part_at(self, remote: Address) -> str | None:
        if is_loopback(remote[0]):
            return self._container.name
        for name, container in self._project.items():
            container.state()
            for network in container.container.attrs["NetworkSettings"]["Networks"].values():
                if remote[0] in (network.get("IPAddress"), network.get("GlobalIPv6Address")):
                    return name
        return None

    def send(self, pid: int, number: signal.Signals) -> None:
        self._shell(f"kill -s {number.name.removeprefix('SIG')} {pid}")

    def _shell(self, line: str) -> str:
        with engine_errors(f"look into {self._container.name}"), suppress(APIError):
            output = self._container.container.exec_run(["sh", "-c", line], stderr=False).output
            assert isinstance(output, bytes)
            return output.decode(errors="replace")
        return ""


def _host(hexadecimal: str) -> str:
    """The kernel prints an address as 32-bit words in its own byte order."""
    words = [int(word, 16) for word in re.findall(".{8}", hexadecimal)]
    address = ip_address(struct.pack(f"={len(words)}I", *words))
    return str((isinstance(address, IPv6Address) and address.ipv4_mapped) or address)
