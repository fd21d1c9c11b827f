"""The log lines that the suite counts. A line counts only if it also holds the request id."""

import re

LOOKUP_LINE = re.compile("lookup", re.IGNORECASE)
HEALTHZ_LINE = re.compile("healthz")
UNHANDLED_LINE = re.compile("unhandled", re.IGNORECASE)

# A file and a line number, as Python, Go, Node, Java, .NET, Ruby, Rust and PHP print them.
TRACE_FRAME = re.compile(r'\w\.[A-Za-z]{1,6}(:|", line |:line |\()[0-9]+')
