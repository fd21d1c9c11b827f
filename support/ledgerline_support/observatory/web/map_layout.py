"""Places the map's nodes and labels in columns, callers to the left of those they call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from ledgerline_support.observatory.views.service_map import OUTSIDE, Edge

NODE_WIDTH, LABEL_WIDTH, _OUTSIDE_WIDTH, _GAP = 78, 104, 10, 22
_HEIGHTS = {"node": 50, "label": 48, "bend": 14}


@dataclass(eq=False)
class Spot:
    """A node, an edge's label, or a place that an edge only passes through."""

    role: str
    column: int
    name: str = ""
    left: float = 0
    right: float = 0
    y: float = 0
    neighbours: list["Spot"] = field(default_factory=list)


@dataclass(frozen=True)
class Arrow:
    edge: Edge
    label: Spot
    path: str


@dataclass(frozen=True)
class Layout:
    nodes: list[Spot]
    arrows: list[Arrow]
    width: float
    height: float


def lay_out(edges: Sequence[Edge]) -> Layout:
    nodes = {name: Spot("node", 2 * rank, name) for name, rank in _ranks(edges).items()}
    chains = [_chain(nodes[edge.source], nodes[edge.target]) for edge in edges]
    columns: dict[int, list[Spot]] = defaultdict(list)
    for spot in dict.fromkeys(spot for chain in chains for spot in chain):
        columns[spot.column].append(spot)
    ordered = [columns[number] for number in sorted(columns)]
    width = _place_across(ordered)
    height = _place_down(ordered)
    arrows = [Arrow(edge, it[1], _path(it)) for edge, it in zip(edges, chains, strict=True)]
    return Layout(list(nodes.values()), arrows, width, height)


def _ranks(edges: Sequence[Edge]) -> dict[str, int]:
    """The longest way to each node, leaving out any edge that would close a cycle."""
    ranks = {name: 0 for edge in edges for name in (edge.source, edge.target)}
    callees: dict[str, list[str]] = defaultdict(list)

    def reaches(start: str, goal: str) -> bool:
        found = [start]
        for name in found:
            found += [it for it in callees[name] if it not in found]
        return goal in found

    for edge in edges:
        if not reaches(edge.target, edge.source):
            callees[edge.source].append(edge.target)
    for _ in ranks:
        for caller, names in callees.items():
            ranks |= {name: max(ranks[name], ranks[caller] + 1) for name in names}
    return ranks


def _chain(source: Spot, target: Spot) -> list[Spot]:
    way = 1 if target.column > source.column else -1
    label, *bends = range(source.column + way, target.column, way) or [source.column + 1]
    chain = [source, Spot("label", label), *(Spot("bend", it) for it in bends), target]
    for one, other in pairwise(chain):
        one.neighbours.append(other)
        other.neighbours.append(one)
    return chain


def _place_across(columns: list[list[Spot]]) -> float:
    left = 2.0
    for column in columns:
        width = LABEL_WIDTH if column[0].column % 2 else NODE_WIDTH
        if all(spot.role == "node" and spot.name == OUTSIDE for spot in column):
            width = _OUTSIDE_WIDTH
        for spot in column:
            spot.left, spot.right = left, left + width
        left += width + _GAP
    return left - _GAP + 2


def _place_down(columns: list[list[Spot]]) -> float:
    """Sweeps to and fro, moving each spot towards its neighbours in the column just placed."""
    for sweep in range(7):
        side = -1 if sweep % 2 == 0 else 1
        for column in columns[::-side]:
            wanted = {
                spot: fmean(
                    [it.y for it in spot.neighbours if it.column == spot.column + side] or [spot.y]
                )
                for spot in column
            }
            column.sort(key=wanted.__getitem__)
            _spread(column, wanted)
    spots = [spot for column in columns for spot in column]
    top = min((spot.y for spot in spots), default=0) - 24
    for spot in spots:
        spot.y -= top
    return max((spot.y for spot in spots), default=0) + 24


def _spread(column: list[Spot], wanted: dict[Spot, float]) -> None:
    """As near to the wanted places as there is room: spots that would overlap move as a block."""
    offsets: dict[Spot, float] = {}
    reached = 0.0
    blocks: list[list[Spot]] = []

    def shift(block: list[Spot]) -> float:
        return fmean(wanted[spot] - offsets[spot] for spot in block)

    for spot in column:
        offsets[spot] = reached + _HEIGHTS[spot.role] / 2
        reached += _HEIGHTS[spot.role]
        blocks.append([spot])
        while len(blocks) > 1 and shift(blocks[-2]) > shift(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    for block in blocks:
        for spot in block:
            spot.y = offsets[spot] + shift(block)


def _path(chain: list[Spot]) -> str:
    steps: list[str] = []
    for one, other in pairwise(chain):
        forward = other.column > one.column
        start, end = (one.right, other.left) if forward else (one.left, other.right)
        middle = (start + end) / 2
        steps.append(
            f"{'L' if steps else 'M'}{start:.0f} {one.y:.0f}"
            f"C{middle:.0f} {one.y:.0f} {middle:.0f} {other.y:.0f} {end:.0f} {other.y:.0f}"
        )
    return "".join(steps)
