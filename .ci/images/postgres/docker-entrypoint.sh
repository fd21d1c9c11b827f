#!/bin/bash
# Behaves as the official image does, down to the temporary server of the first start.
set -euo pipefail
shopt -s nullglob

[[ $1 != -* ]] || set -- postgres "$@"
[ "$1" = postgres ] || exec "$@"

if [ "$(id -u)" = 0 ]; then
    install -d -o postgres -g postgres -m 700 "$PGDATA"
    chown -R postgres "$PGDATA"
    exec setpriv --reuid postgres --regid postgres --init-groups "$0" "$@"
fi

if [ ! -s "$PGDATA/PG_VERSION" ]; then
    user=${POSTGRES_USER:-postgres}
    database=${POSTGRES_DB:-$user}
    method=${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}
    if [ -z "${POSTGRES_PASSWORD:-}" ] && [ "$method" != trust ]; then
        echo "Error: Database is uninitialized and superuser password is not specified." >&2
        exit 1
    fi
    eval 'initdb --username="$user" --pwfile=<(echo "${POSTGRES_PASSWORD:-}")' \
        "${POSTGRES_INITDB_ARGS:-}"
    echo "host all all all $method" >>"$PGDATA/pg_hba.conf"

    pg_ctl --wait --options "$(printf '%q ' "${@:2}" -c listen_addresses=)" start
    sql() { psql --no-psqlrc --set ON_ERROR_STOP=1 --username "$user" "$@"; }
    [ "$database" = postgres ] ||
        sql --dbname postgres --set name="$database" <<<'CREATE DATABASE :"name"'
    for file in /docker-entrypoint-initdb.d/*; do
        case $file in
        *.sql) sql --dbname "$database" --file "$file" ;;
        *.sh) bash "$file" ;;
        esac
    done
    pg_ctl --wait --mode fast stop
fi
exec "$@"
