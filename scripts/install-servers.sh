#!/bin/sh
# Installs the servers that `make test-servers` starts: PostgreSQL, MariaDB, MySQL and Trino.
# PostgreSQL and MariaDB are used as they are if this machine has them.
set -eu

root="${XDG_CACHE_HOME:-$HOME/.cache}/thoth/servers"

have() { # PROGRAM: is it where tests/support/server_processes.py looks?
    command -v "$1" >/dev/null 2>&1 && return 0
    for path in /usr/lib/postgresql/*/bin/"$1" /usr/sbin/"$1"; do
        [ -x "$path" ] && return 0
    done
    return 1
}

from_conda() { # FOLDER PACKAGE
    [ -e "$root/$1/.installed" ] && return 0
    if ! command -v micromamba >/dev/null 2>&1; then
        echo "$2 is not installed, and micromamba, which would install it, is not on PATH." >&2
        echo "Install micromamba, then run $0 again." >&2
        exit 1
    fi
    echo "Installing $2 into $root/$1"
    rm -rf "${root:?}/$1" # what an interrupted run left
    micromamba create --yes --quiet --prefix "$root/$1" --override-channels --channel conda-forge "$2"
    touch "$root/$1/.installed"
}

# conda-forge's `mariadb` is a client. Debian's core packages hold the server and no service.
mariadb_from_debian() {
    if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null 2>&1; then
        echo "The MariaDB server is not installed. Install it, then run $0 again:" >&2
        echo "  sudo apt-get install mariadb-server-core mariadb-client-core    (or: brew install mariadb)" >&2
        exit 1
    fi
    echo "Installing mariadb-server-core"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
        mariadb-server-core mariadb-client-core >/dev/null
}

have initdb || from_conda postgres postgresql
{ have mariadbd && have my_print_defaults; } || mariadb_from_debian
from_conda mysql mysql-server
from_conda trino trino-server
