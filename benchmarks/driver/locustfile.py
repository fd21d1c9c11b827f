"""Locust has no open model, so its users share one schedule: each takes the next free arrival."""

import itertools
import os
import time

from locust import FastHttpUser, task

RATE = float(os.environ["RATE"])
BODY = os.environ["BODY"].encode()
arrivals = itertools.count()


class Payer(FastHttpUser):
    origin = None

    @task
    def pay(self):
        Payer.origin = Payer.origin or time.monotonic()
        wait = Payer.origin + next(arrivals) / RATE - time.monotonic()
        if wait > 0:
            time.sleep(wait)
        self.client.post("/", data=BODY, headers={"Content-Type": "application/json"})
