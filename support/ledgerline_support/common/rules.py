"""The text of every rule, by its id. A scenario cites a rule with the tag `@rule.ID`.

The manual is the source. There, `<sub>ID</sub>` closes a demand, which starts after the id before
it or with its paragraph, list item or table row. A flag's rules come from the catalogue.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ledgerline_contracts import FLAGS

from .layout import SUITE

TAG_PREFIX = "rule."
PAGES = ["rules.md", "telemetry.md"]

# `flag.NAME` is all that the catalogue says of a flag. `flag.NAME.CLAUSE` is a part that can be
# broken by itself: the sentence that holds these words.
FLAG_CLAUSES = {
    "slow_dependency": {"concurrent": "side by side"},
    "tail_latency": {"count": "by count"},
    "missing_index": {"rebuilt": "rebuilt"},
    "pool_starvation": {"full-size": "at least 16"},
    "blocking_event_loop": {"health": "stalls"},
    "retry_storm": {"no-pause": "no pause", "deadline": "within the 2 s"},
    "unbounded_cache": {"ceiling": "up to `ceiling_mib`", "stops": "growth stops"},
    "slow_consumer": {"each-event": "anew"},
    "cold_cache": {"load": "waits `load_ms`"},
    "unhandled_exception": {"trace": "frames", "contained": "Nothing is booked"},
    "healthcheck_cascade": {"always-200": "whatever they say"},
}

_ID = re.compile(r"\s*<sub>([\w.-]+)</sub>")
_BLOCK_START = re.compile(r"\n\s*\n|\n\s*- ")
_LINK = re.compile(r"\[([^]]+)]\([^)]+\)")


@cache
def rule_texts() -> dict[str, str]:
    pages = (SUITE / "docs" / name for name in PAGES)
    texts = (page.read_text(encoding="utf-8") for page in pages if page.exists())
    return dict([*(rule for text in texts for rule in rules_in(text)), *_flag_rules()])


def cited(tags: Iterable[str]) -> list[str]:
    """The ids of the rules that a scenario's tags cite."""
    return sorted(tag.removeprefix(TAG_PREFIX) for tag in tags if tag.startswith(TAG_PREFIX))


def rules_in(page: str) -> Iterator[tuple[str, str]]:
    for block in _BLOCK_START.split(_LINK.sub(r"\1", page)):
        if block.startswith("|"):
            yield from _table_rules(block)
        else:
            parts = _ID.split(block.removeprefix("- "))
            for text, rule in zip(parts[::2], parts[1::2], strict=False):
                yield rule, " ".join(text.split())


def _table_rules(table: str) -> Iterator[tuple[str, str]]:
    """A row reads as its cells, each after its heading."""
    heads, _, *rows = (line.strip("| ").split("|") for line in table.strip().splitlines())
    for row in rows:
        if found := _ID.search("".join(row)):
            cells = zip(heads, (_ID.sub("", cell).strip() for cell in row), strict=False)
            yield found[1], " ".join(f"{head.strip()}: {cell}." for head, cell in cells if cell)


def _flag_rules() -> Iterator[tuple[str, str]]:
    for flag in FLAGS.values():
        whole = " ".join(f"{flag.behaviour} {flag.signal}".split())
        yield f"flag.{flag.name}", f"With `{flag.name}` on: {whole}"
        sentences = re.split(r"(?<=\.) ", whole)
        for clause, words in FLAG_CLAUSES.get(flag.name, {}).items():
            sentence = next((it for it in sentences if words in it), whole)
            yield f"flag.{flag.name}.{clause}", f"`{flag.name}`: {sentence}"
