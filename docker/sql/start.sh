# shellcheck shell=bash
set -euo pipefail

bin="$ICETRIAL_PREFIX/env/bin"
# It never reaches the store, and may run as a user whom other programs share.
unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN
export -n ICETRIAL_TOKEN
as=(env)
if [ "$(id -u)" = 0 ]; then
  # PostgreSQL must not run as root. An install in root's own folder also takes the right to read there.
  chown 65534:65534 .
  as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
  # Docker withholds the narrower right.
  right=dac_read_search
  [ ! -e /.dockerenv ] || right=dac_override
  "${as[@]}" test -x "$bin/postgres" -a -w "$PWD" ||
    as+=(--securebits +no_setuid_fixup --inh-caps "+$right" --ambient-caps "+$right")
fi

if [ ! -d data ]; then
  (umask 077 && "${as[@]}" tee password >/dev/null) <<<"$ICETRIAL_TOKEN"
  "${as[@]}" "$bin/initdb" --no-sync --pgdata data --username icetrial --pwfile password --auth scram-sha-256 --encoding UTF8
  echo "host all all all scram-sha-256" >>data/pg_hba.conf
  # Each client would make these itself, and two that start together would collide.
  "${as[@]}" "$bin/postgres" --single -j -D data -c exit_on_error=on postgres <<'SQL'
CREATE TABLE iceberg_tables (
  catalog_name varchar(255), table_namespace varchar(255), table_name varchar(255),
  metadata_location varchar(1000), previous_metadata_location varchar(1000), iceberg_type varchar(5),
  PRIMARY KEY (catalog_name, table_namespace, table_name));
CREATE TABLE iceberg_namespace_properties (
  catalog_name varchar(255), namespace varchar(255), property_key varchar(255), property_value varchar(1000),
  PRIMARY KEY (catalog_name, namespace, property_key));
SQL
fi

# The data dies with the run, which ends in SIGKILL: nothing waits for the disk, and no shared memory is left in /dev/shm.
exec "${as[@]}" "$bin/postgres" -D data -h "$ICETRIAL_HOST" -p "$ICETRIAL_PORT" -k "" \
  -c fsync=off -c max_connections=300 -c dynamic_shared_memory_type=mmap
