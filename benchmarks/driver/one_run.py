"""One run of our driver, in a process of its own so that it can be pinned and weighed."""

import json
import os
import time
from pathlib import Path

from ledgerline_support.traffic.driver.drive import Call, drive


def payments(url, body):
    while True:
        yield Call("POST", url, body, {"Content-Type": "application/json"})


def peak_mib():
    # getrusage() would include the peak of the process that started this one.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main():
    started, cpu_before = time.monotonic(), time.process_time()
    result = drive(
        payments(os.environ["URL"], os.environ["BODY"].encode()),
        rate=float(os.environ["RATE"]),
        seconds=float(os.environ["DURATION"]) - float(os.environ["WARMUP"]),
        warmup=float(os.environ["WARMUP"]),
    )
    figures = {
        "core_share": (time.process_time() - cpu_before) / (time.monotonic() - started),
        "answered": result.statuses[200],
        "missed_share": (result.late + result.dropped + result.statuses[0]) / result.planned,
        "percentiles": {rank: result.percentile(rank) for rank in (50, 95, 99)},
        "peak_mib": peak_mib(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
