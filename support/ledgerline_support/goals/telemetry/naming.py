"""What the services call themselves. A scrape or a line of output is named by its collector."""

from collections import defaultdict

from ledgerline_contracts import Service
from ledgerline_support.common.figures import Figure
from ledgerline_support.common.text import shorten
from ledgerline_support.evidence.telemetry.conventions import service_name
from ledgerline_support.evidence.telemetry.recording import Recording

from .visits import counted, fence


def badly_named(recording: Recording) -> Figure:
    fence(recording, recording.signals)
    names: dict[Service, dict[str, str]] = defaultdict(dict)
    for (service, signal), resource in recording.resources.items():
        if signal in recording.signals:
            names[service][service_name(resource).strip()] = signal
    faults = []
    for service, own in names.items():
        said = " and ".join(f"{shorten(name, 60)!r} in its {it}" for name, it in own.items())
        twins = [other for other in names if other != service and names[other].keys() & own]
        if any(not name or name.lower().startswith("unknown") for name in own):
            faults.append(f"{service} has no name of its own: it is {said}")
        elif len(own) > 1:
            faults.append(f"{service} has two names: it is {said}")
        elif twins:
            faults.append(f"{service} is {said}, as is {', '.join(twins)}")
    return counted(
        faults,
        "the resource attribute service.name. Give each service its own, in code or by "
        "OTEL_SERVICE_NAME, and give that one resource to the providers of all signals",
    )
