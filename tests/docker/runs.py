"""A run of the product, watched from outside. Other runs may share the engine."""

import os
import socket
import uuid

import psutil

from ledgerline_support.common.waiting import wait_until
from ledgerline_support.targets.control.containers import RUN_LABEL, engine, environment_of
from tests import commands

PATIENCE = 180


class Run:
    def __init__(self, cleanup, *words, env=None):
        self._mark = uuid.uuid4().hex
        self._volumes = set()
        self.id = None
        self.process = commands.start(*words, env={"TEST_RUN": self._mark, **(env or {})})
        cleanup.enter_context(self.process)
        cleanup.callback(self.process.kill)

    def await_first_container(self):
        self.id = wait_until(self._find_id, PATIENCE, longest_pause=0.1)
        self.containers()

    def await_ready(self):
        """For `ledgerline up`. Returns what it printed."""
        self.await_first_container()
        printed = ""
        while "Ctrl-C stops" not in printed:
            line = self.process.stdout.readline()
            assert line, self.process.stderr.read()
            printed += line
        self.containers()
        return printed

    def containers(self):
        found = engine().api.containers(all=True, filters={"label": f"{RUN_LABEL}={self.id}"})
        self._volumes |= {it["Name"] for one in found for it in one["Mounts"] if it.get("Name")}
        return found

    def finish(self):
        """All further output. The pipes close only when the guardian has ended too."""
        return "".join(self.process.communicate(timeout=PATIENCE))

    def leftovers(self):
        assert self.id
        api = engine().api
        containers = [it["Names"] for it in self.containers()]
        networks = [it["Name"] for it in api.networks() if self.id in it["Name"]]
        volumes = [it["Name"] for it in api.volumes()["Volumes"] or []]
        volumes = [it for it in volumes if it in self._volumes or self.id in it]
        # The guardian's pipes close a moment before it is gone.
        wait_until(lambda: not self._processes(), 2)
        return containers + networks + volumes + self._processes()

    def _processes(self):
        return [
            it.info["cmdline"]
            for it in psutil.process_iter(["environ", "cmdline"])
            if it.pid != os.getpid() and (it.info["environ"] or {}).get("TEST_RUN") == self._mark
        ]

    def _find_id(self):
        """By the ports: a run holds the UDP port of each number that it publishes."""
        assert self.process.poll() is None, self.finish()
        sockets = psutil.Process(self.process.pid).net_connections()
        ours = {str(it.laddr.port) for it in sockets if it.type == socket.SOCK_DGRAM}
        labelled = {"label": RUN_LABEL}
        for container in engine().containers.list(True, filters=labelled, ignore_removed=True):
            bindings = container.attrs["HostConfig"]["PortBindings"] or {}
            published = [it["HostPort"] for listed in bindings.values() for it in listed]
            if ours & {*published, environment_of(container).get("PGPORT")}:
                return container.labels[RUN_LABEL]
        return None


def published_on(containers):
    return {port["IP"] for it in containers for port in it["Ports"] if "PublicPort" in port}


def assert_everything_passed(finished):
    assert finished.returncode == 0, finished.stdout + finished.stderr
    scenarios = finished.report["scenarios"]
    assert {it["verdict"] for it in scenarios} == {"pass"}
    assert {it["goal"] for it in scenarios} == {f"G{number}" for number in range(1, 12)}
