#!/bin/sh
# Installs the servers that `make test-servers` starts: PostgreSQL, MariaDB and Trino.
# A server that is already on this machine is used as it is; the rest come from conda-forge.
set -eu

root="${XDG_CACHE_HOME:-$HOME/.cache}/thoth/servers"

have() { # PROGRAM: is it where tests/support/server_processes.py looks?
    command -v "$1" >/dev/null 2>&1 && return 0
    for path in /usr/lib/postgresql/*/bin/"$1" /usr/sbin/"$1"; do
        [ -x "$path" ] && return 0
    done
    return 1
}

install() { # FOLDER PACKAGE
    [ -e "$root/$1/.installed" ] && return 0
    if ! command -v micromamba >/dev/null 2>&1; then
        echo "$2 is not installed, and micromamba, which would install it, is not on PATH." >&2
        echo "Install micromamba (see its documentation, or 'brew install micromamba')," >&2
        echo "then run $0 again." >&2
        exit 1
    fi
    echo "Installing $2 into $root/$1"
    rm -rf "${root:?}/$1" # what an interrupted run left
    micromamba create --yes --quiet --prefix "$root/$1" --override-channels --channel conda-forge "$2"
    touch "$root/$1/.installed"
}

have initdb || install postgres postgresql
have mariadbd || install mariadb mariadb
install trino trino-server
