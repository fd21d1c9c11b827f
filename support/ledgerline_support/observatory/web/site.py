"""The observatory's pages, and the calls that `ledgerline query` and `ledgerline trace` make."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import duckdb
import jinja2
from markupsafe import Markup
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.observatory import figures, schema, terminal
from ledgerline_support.observatory.observatory import Observatory
from ledgerline_support.observatory.periods import Period
from ledgerline_support.observatory.store import Reader
from ledgerline_support.observatory.views import logs, metrics, service_map, waterfall, work
from ledgerline_support.observatory.views.vitals import common_drift

from . import map_layout, plots
from .server import Words, route

Facts = dict[str, Any]
# Gives what a page's template needs, beyond the words of its address.
View = Callable[[Reader, Words], Facts]

_HERE = Path(__file__).parent
_LENGTHS = {"15": "15 s", "60": "1 min", "300": "5 min", "900": "15 min"}
_GAUGES_PLOTTED = 2
_EXAMPLE = """SELECT service, operation, period, count(*) AS spans,
    quantile_disc(duration_ms, 0.95) AS p95_ms
FROM spans WHERE entry AND period IS NOT NULL
GROUP BY ALL ORDER BY ALL"""


class Site:
    def __init__(self, observatory: Observatory) -> None:
        self._observatory = observatory
        self.folders = [_HERE / "templates"]
        self.templates = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._template),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.globals |= {"link": _link, "plot": plots.plot, "figures": figures}
        self.templates.filters |= {
            "duration": figures.duration,
            "clock": plots.clock,
            "hue": plots.hue,
            "hues": plots.hues,
        }
        # Draws something beside every page, given that page's facts.
        self.aside: Callable[[Facts], Markup] | None = None
        self.routes: list[Route] = [
            route("GET", "/style.css", lambda _: FileResponse(_HERE / "style.css")),
            route("GET", "/icon.svg", lambda _: FileResponse(_HERE / "icon.svg")),
            route("POST", "/api/query", self._answer_query),
            route("POST", "/api/trace", self._answer_trace),
        ]
        self.add_page("/", "overview", _overview)
        self.add_page("/service", "service", _service)
        self.add_page("/trace", "trace", _trace)
        self.add_page("/metrics", "metrics", _metrics)
        self.add_page("/logs", "logs", _logs)
        self.add_page("/sql", "sql", self._sql)

    def add_page(self, path: str, name: str, view: View) -> None:
        self.routes.append(route("GET", path, lambda words: self._page(path, name, view, words)))

    def _template(self, name: str) -> str | None:
        files = (folder / f"{name}.html.j2" for folder in self.folders)
        return next((file.read_text("utf-8") for file in files if file.exists()), None)

    def _page(self, path: str, name: str, view: View, words: Words) -> Response:
        observatory, status = self._observatory, 200
        length = int(words["last"]) if words.get("last") in _LENGTHS else None
        with observatory.reading(length) as reader:
            try:
                facts = view(reader, words)
            except CannotRun as refusal:
                name, facts, status = "refusal", {"problem": str(refusal)}, 404
            except duckdb.OutOfMemoryException:
                problem = "There is too much telemetry for this view just now. Try again."
                name, facts, status = "refusal", {"problem": problem}, 503
        facts |= {
            "path": path,
            "words": words,
            "periods": reader.periods,
            "lengths": {} if observatory.chosen_periods else _LENGTHS,
            "has": observatory.store.has,
            "problems": observatory.problems(),
            "gateway": observatory.stack.addresses.urls["gateway"] if observatory.stack else "",
        }
        facts["aside"] = self.aside(facts) if self.aside else ""
        return HTMLResponse(self.templates.get_template(name).render(facts), status)

    def _sql(self, reader: Reader, words: Words) -> Facts:
        sql = words.get("q") or _EXAMPLE
        facts = {"sql": sql, "columns": schema.COLUMNS, "result": None, "problem": ""}
        try:
            return facts | {"result": self._observatory.queries.ask(sql, reader.periods)}
        except CannotRun as refusal:
            return facts | {"problem": str(refusal)}

    def _answer_query(self, words: Words) -> Response:
        result = self._observatory.queries.ask(words.get("sql", ""), self._observatory.periods())
        return JSONResponse(result.model_dump() | {"text": terminal.table(result)})

    def _answer_trace(self, words: Words) -> Response:
        self._observatory.store.flush()
        with self._observatory.reading() as reader:
            trace = waterfall.waterfall(reader, words.get("id", ""))
        return JSONResponse({"text": terminal.drawing(trace)})


def _overview(reader: Reader, words: Words) -> Facts:
    operations = work.operations(reader, work.Scope())
    drift = common_drift([it.vitals for it in operations])
    operations = [replace(it, vitals=it.vitals.beyond(drift)) for it in operations]
    edges = [replace(it, vitals=it.vitals.beyond(drift)) for it in service_map.edges(reader)]
    return {
        "map": map_layout.lay_out(edges),
        "stores": {edge.target for edge in edges if edge.way == "store"},
        "operations": operations,
        "drift": drift,
        "moved": [it for it in metrics.gauges(reader) if it.level.stands_out],
    }


def _service(reader: Reader, words: Words) -> Facts:
    scope = work.Scope(words.get("name") or "gateway", words.get("operation", ""))
    gauges = metrics.gauges(reader, scope.service)
    whole = reader.periods.whole
    return {
        "scope": scope,
        "vitals": work.vitals(reader, scope),
        "over_time": work.over_time(reader, scope),
        "operations": [] if scope.operation else work.operations(reader, scope),
        "steps": work.steps(reader, scope),
        "traces": work.traces(reader, scope),
        "gauges": gauges,
        "plotted": {
            it.name: metrics.history(reader, it.name, it.service, whole)
            for it in gauges[:_GAUGES_PLOTTED]
            if it.level.stands_out
        },
    }


def _trace(reader: Reader, words: Words) -> Facts:
    """The trace with an `id`, or else one of an operation that is `typical` of a period."""
    trace_id = words.get("id", "")
    if (period := words.get("typical")) in ("before", "now"):
        scope = work.Scope(words.get("name", ""), words.get("operation", ""))
        if not (typical := work.traces(reader, scope)[period]):
            raise CannotRun(f"There is no such trace in the period called {period}.")
        trace_id = typical[0]["trace_id"]
    return {"trace": waterfall.waterfall(reader, trace_id)}


def _metrics(reader: Reader, words: Words) -> Facts:
    found = metrics.metrics(reader)
    name = words.get("name") or next((it.name for it in found), "")
    by_name: dict[str, list[metrics.Metric]] = {}
    for metric in found:
        by_name.setdefault(metric.name, []).append(metric)
    # Metrics go on while no request comes, so their plot reaches the present.
    shown = Period(reader.periods.before.since, max(reader.periods.now.until, time.time() - 1))
    history = metrics.history(reader, name, words.get("service", ""), shown)
    return {"metrics": by_name, "name": name, "history": history, "shown": shown}


def _logs(reader: Reader, words: Words) -> Facts:
    asked = (words.get(name, "") for name in ("text", "service", "level"))
    return {"records": logs.search(reader, *asked), "writers": logs.writers(reader)}


@jinja2.pass_context
def _link(context: jinja2.runtime.Context, path: str, **words: object) -> str:
    """An address of ours that keeps the chosen length of the periods."""
    given = {"last": context["words"].get("last")} | words
    query = urlencode({name: value for name, value in given.items() if value})
    return f"{path}?{query}" if query else path
