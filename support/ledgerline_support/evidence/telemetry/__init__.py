"""A stack's traces, metrics and logs, as plain records.

Only `records`, `conventions` and `json_lines` are cheap to import. The rest loads protobuf.
"""
