"""A stack's traces, metrics and logs, as plain records.

`collector` loads protobuf and an HTTP server, so import it only once telemetry is wanted.
"""
