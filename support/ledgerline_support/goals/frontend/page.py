"""Loads the gateway's page and what it pulls in, as a browser would, but from the gateway alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import PurePosixPath
from urllib.parse import urldefrag, urljoin, urlsplit

from ledgerline_contracts import deadlines
from ledgerline_support.client.http import Exchange, Http
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.figures import Figure, Figures

_MOST_ASSETS = 300
_LARGEST_ASSET = 16 * 2**20
_SECONDS_IN_ALL = 20

_MEDIA_TYPES = {
    "page": "text/html",
    "script": "(text|application)/javascript",
    "style": "text/css",
    "image": "image/.+",
    "font": "font/.+|application/(x-)?font-.+|application/vnd.ms-fontobject",
    # Something that is loaded as it is; only a fallback page in its place is wrong.
    "file": "(?!text/html).+",
}
_LINKS = {"stylesheet": "style", "icon": "image", "modulepreload": "script", "preload": "file"}
_SOURCES = {"script": "script", "img": "image", "iframe": "page"}
_SOURCES |= dict.fromkeys(["source", "video", "audio", "embed"], "file")
# In a srcset, a URL has no white space, and what follows it runs to the next comma.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,|[^,]*)")
_FONTS = {".woff", ".woff2", ".ttf", ".otf", ".eot"}
_CSS_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_CSS_LINK = re.compile(
    r"""(@import\s+)?url\(\s*["']?([^"')]{1,2000})|@import\s+["']([^"']{1,2000})"""
)
_JS_IMPORT = re.compile(
    r"""(?:^|;)[ \t]*(?:import|export)\s*(?:[\w\s{},*$]{1,2000}?\bfrom\s*)?"""
    r"""["']((?:\.{0,2}/|https?:)[^"']{1,2000})["']""",
    re.MULTILINE,
)
# A target that ends in a slash is a folder, of which only some files are loaded.
_MAPPED = re.compile(r'"\s*:\s*"((?:\.{0,2}/|https?:)[^"]{0,2000}[^"/])"')

Link = tuple[str, str]


def _links_in_style(text: str) -> Iterator[Link]:
    for imported, url, quoted in _CSS_LINK.findall(_CSS_COMMENT.sub("", text)):
        font = PurePosixPath(re.split("[?#]", url)[0]).suffix in _FONTS
        yield "style" if imported or quoted else "font" if font else "image", url or quoted


def _links_in_script(text: str) -> Iterator[Link]:
    return (("script", url) for url in _JS_IMPORT.findall(text))


class _PageLinks(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.base = ""
        self.links: list[Link] = []
        self.tags = 0
        self._in_import_map = False
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self.tags += 1
        self.links += _links_in_style(values.get("style", ""))
        if tag in ("img", "source"):
            self.links += [
                ("image", url) for url in _CANDIDATE.findall(values.get("srcset", "")[:10_000])
            ]
        if tag == "video" and values.get("poster"):
            self.links.append(("image", values["poster"]))
        if tag == "script":
            self._in_import_map = values.get("type", "").lower() == "importmap"
        if tag == "base":
            self.base = values.get("href", "")
        elif tag == "link" and values.get("href"):
            relations = values.get("rel", "").lower().split()
            self.links += [(_LINKS[it], values["href"]) for it in relations if it in _LINKS]
        elif tag in _SOURCES and values.get("src"):
            self.links.append((_SOURCES[tag], values["src"]))

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "style":
            self.links += _links_in_style(data)
        elif self.cdata_elem == "script" and self._in_import_map:
            self.links += [("script", url) for url in _MAPPED.findall(data)]
        elif self.cdata_elem == "script":
            self.links += _links_in_script(data)


@dataclass
class PageLoad:
    loaded: list[tuple[str, Exchange]] = field(default_factory=list)
    elsewhere: list[str] = field(default_factory=list)

    @classmethod
    def take(cls, http: Http, gateway: str) -> "PageLoad":
        home = f"{gateway}/"
        load, wanted, seconds = cls(), [("page", home)], 0.0
        for kind, url in wanted:
            if urlsplit(url)[:2] != urlsplit(home)[:2]:
                load.elsewhere.append(url)
                continue
            sent = http.submit(Exchange("GET", url), deadlines.ANSWER, _LARGEST_ASSET)
            exchange = sent.result()
            if exchange.status != 200:
                raise _wrong(exchange, f"200 for the {kind}", exchange.problem or exchange.status)
            wanted += [link for link in dict.fromkeys(_links(kind, exchange)) if link not in wanted]
            exchange.body = exchange.body[:200]
            load.loaded.append((kind, exchange))
            seconds += exchange.seconds
            require(
                len(wanted) <= _MOST_ASSETS and seconds <= _SECONDS_IN_ALL,
                f"a page of at most {_MOST_ASSETS} files that loads within {_SECONDS_IN_ALL} s",
                f"{len(wanted)} files so far, after {seconds:.0f} s",
            )
        return load

    def figures(self) -> Figures:
        mistyped = [
            f"the {kind} {it.url} as {it.media_type or 'nothing'}, not {_MEDIA_TYPES[kind]}"
            for kind, it in self.loaded
            if not re.fullmatch(_MEDIA_TYPES[kind], it.media_type)
        ]
        seconds = sum(exchange.seconds for _, exchange in self.loaded)
        return Figures(
            {
                "number of files": Figure(len(self.loaded) + len(self.elsewhere)),
                "time that they took": Figure(seconds, "s"),
                "number of files on another host": Figure.counting(self.elsewhere, "the gateway"),
                "number of files with a wrong content type": Figure.counting(
                    mistyped, "the gateway"
                ),
            }
        )


def _links(kind: str, exchange: Exchange) -> list[Link]:
    text, base = exchange.body.decode(errors="replace"), exchange.url
    try:
        found: list[Link] = []
        if kind == "page":
            page = _PageLinks(text)
            if not page.tags:
                raise _wrong(exchange, "an HTML page", "no HTML element")
            found, base = page.links, urljoin(base, page.base)
        elif kind in ("style", "script"):
            found = list(_links_in_style(text) if kind == "style" else _links_in_script(text))
        links = [(it, url.strip()) for it, url in found[: 10 * _MOST_ASSETS]]
        return [
            (it, urldefrag(urljoin(base, url)).url)
            for it, url in links
            if not url.lower().startswith(("data:", "blob:", "about:", "#", "%23"))
        ]
    except ValueError as error:
        raise _wrong(exchange, "with well-formed links", error) from None


def _wrong(exchange: Exchange, wanted: str, seen: object) -> Failure:
    failure = Failure(f"GET {urlsplit(exchange.url).path} at gateway answers {wanted}", str(seen))
    failure.exchange = str(exchange)
    return failure
