"""Decides which servers need verified TLS, and which certificate authorities are trusted."""

import ipaddress
import os
import re
import ssl
from collections.abc import Mapping, Sequence
from pathlib import Path

from bot.errors import OutsideError
from bot.phrases import phrase

Query = Mapping[str, Sequence[str]]
"""A URL's options, as SQLAlchemy's `normalized_query` has them."""

_NOT_VERIFIED = re.compile(
    r"certificate verify failed[^(\n]*|server certificate for .* does not match host name \S+"
    r"|server does not support SSL|SSL is required but the server doesn't support it"
    r"|wrong version number|record layer failure|root certificate file \"[^\"]*\"[\w ]*"
)
_NO_TLS = ("wrong version number", "record layer failure")
"""OpenSSL's words for an answer in plain text."""


def is_local(host: str) -> bool:
    """Whether the host is this machine. No name is looked up, since DNS cannot be trusted."""
    if host.lower() in ("", "localhost", "localhost.") or host.startswith(("/", "@")):
        return True
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def system_roots() -> str:
    """The file of authorities that this system trusts; Mozilla's where it keeps no such file."""
    from requests.certs import where  # type: ignore[attr-defined]

    return ssl.get_default_verify_paths().cafile or where()


def libpq_options(host: str | None, query: Query, ca_file: str | Path | None) -> dict[str, str]:
    """The `sslmode` and `sslrootcert` that a PostgreSQL URL needs on top of its own options."""
    mode = query.get("sslmode", ("",))[-1]
    if ca_file:
        mode = "verify-ca" if mode == "verify-ca" else "verify-full"
        return {"sslmode": mode, "sslrootcert": str(ca_file)}
    if mode != "verify-full" and (mode or _libpq_is_local(host, query)):
        return {}
    own = os.path.expanduser("~/.postgresql/root.crt")  # noqa: PTH111 (there may be no home)
    named = query.get("sslrootcert", ("",))[-1] or os.environ.get("PGSSLROOTCERT")
    roots = named or (own if os.access(own, os.R_OK) else "system")
    # The OpenSSL inside a driver's wheel looks for the system's roots where it was built.
    return {"sslmode": "verify-full", "sslrootcert": system_roots() if roots == "system" else roots}


def _libpq_is_local(host: str | None, query: Query) -> bool:
    if "service" in query or "conninfo" in query or os.environ.get("PGSERVICE"):
        return False  # these can name any address
    hosts = [*filter(None, [host]), *query.get("host", ())] or [os.environ.get("PGHOST", "")]
    addresses = query.get("hostaddr") or [os.environ.get("PGHOSTADDR", "")]
    places = ",".join([*hosts, *addresses]).split(",")
    return all(is_local(re.sub(r"^([^:]*):\d+$", r"\1", place)) for place in places)


def verification_error(cause: str, waiver: str) -> OutsideError | None:
    """The error for a failed verification, if `cause` is one. The URL option `waiver` skips it."""
    found = _NOT_VERIFIED.search(cause)
    if not found:
        return None
    return OutsideError(
        phrase(
            "The warehouse did not prove its identity over TLS: {cause}. Ask an admin either to "
            "give it a certificate for its host name, with a private authority's in "
            "database.ca_file, or to accept the risk with “{waiver}” in the URL and no ca_file.",
            cause="the server does not offer TLS" if found[0] in _NO_TLS else found[0].strip(" ."),
            waiver=waiver,
        )
    )
