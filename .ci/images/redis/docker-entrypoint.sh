#!/bin/bash
set -euo pipefail

[[ $1 != -* && $1 != *.conf ]] || set -- redis-server "$@"
[ "$1" = redis-server ] || exec "$@"

if [ "$(id -u)" = 0 ]; then
    chown -R redis .
    exec setpriv --reuid redis --regid redis --init-groups "$0" "$@"
fi
# The official image is compiled with protected mode off.
exec "$@" --protected-mode no
