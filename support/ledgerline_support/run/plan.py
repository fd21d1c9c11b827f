"""From the chosen scenarios to jobs, and to the number of lanes that they are worth."""

import json
import math
import random

from ledgerline_support.common.host import cores
from ledgerline_support.common.layout import SUITE

from .options import Options
from .schedule import Job, Kind
from .selection import Scenario, id_of

# Written by `tox -e bench -- seconds`. It decides the order of work, and never a verdict.
SECONDS_FILE = SUITE / "features" / "seconds.json"
_USUAL_SECONDS = 0.1
# A lane is worth starting for this much work.
_SECONDS_FOR_A_LANE = 6
_MOST_LANES = 8


def jobs_for(chosen: list[Scenario], options: Options) -> list[Job]:
    order = chosen * options.repeat
    seconds: dict[str, float] = json.loads(SECONDS_FILE.read_text())
    if options.shuffle is not None:
        random.Random(options.shuffle).shuffle(order)
    return [
        Job(place, id_of(it), _kind(it), seconds.get(id_of(it), _USUAL_SECONDS))
        for place, it in enumerate(order)
    ]


def lane_count(jobs: list[Job], options: Options) -> int:
    if options.jobs:
        return min(options.jobs, len(jobs))
    if options.keep or options.watch or options.repeat > 1 or options.shuffle is not None:
        return 1
    # Scenarios spend half of their time on the contract's waits. Restarting containers fills that.
    per_core = 1 if options.compose else 2
    worthwhile = math.ceil(sum(job.seconds for job in jobs) / _SECONDS_FOR_A_LANE)
    return min(per_core * cores(), _MOST_LANES, worthwhile, len(jobs))


def _kind(scenario: Scenario) -> Kind:
    tags = scenario.effective_tags
    return "timing" if "timing" in tags else "waits" if "waits" in tags else "busy"
