"""`ledgerline chaos`."""

from ledgerline_contracts import operations
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.client.flag_words import parse_config
from ledgerline_support.hunt.secrecy import require_no_hunt

from .running import running_stack


def show_or_set(words: list[str], gateway: str) -> None:
    config = parse_config(words) if words else None
    with running_stack(gateway) as api:
        require_no_hunt(api.urls["gateway"])
        state = ChaosControl(api).set(config) if config else api.get(operations.GET_CHAOS)
    print(f"version {state.version}, rate_ttl_seconds={state.rate_ttl_seconds}")
    for name, parameters in state.model_dump()["flags"].items():
        print(":".join([name, *(f"{key}={value}" for key, value in parameters.items())]))
    if not state.flags:
        print("clean")
