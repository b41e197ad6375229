"""A MySQL URL's TLS options. PyMySQL alone would take the text `false` for true."""

import ssl
from typing import Any

import sqlalchemy

from bot.errors import ConfigError
from bot.phrases import phrase
from bot.warehouse import tls


def arguments(url: sqlalchemy.URL, ca_file: str | None) -> dict[str, Any]:
    """What PyMySQL gets in place of the options that begin with `ssl`."""
    options = {key: values[-1] for key, values in url.normalized_query.items()}
    roots, folder = ca_file or options.get("ssl_ca"), options.get("ssl_capath")
    verify = check_name = True
    if not ca_file:
        if _flag(options, "ssl_disabled", False):
            return {"ssl_disabled": True}
        needed = bool(roots or folder) or not _is_local(url.host, options)
        needed = needed or _flag(options, "ssl_verify_identity", False)
        verify = _flag(options, "ssl_verify_cert", needed)
        check_name = _flag(options, "ssl_verify_identity", True)
        check_name = _flag(options, "ssl_check_hostname", check_name)
    if not verify and not options.keys() & {"ssl_cert", "ssl_cipher"}:
        return {}  # the driver encrypts where the server offers it
    try:
        context = ssl.create_default_context(
            cafile=roots or (None if folder else tls.system_roots()),
            capath=None if ca_file else folder,
        )
    except OSError:
        raise ConfigError(
            phrase("{path} holds no certificate. Give the CA's, in PEM form.", path=roots or "")
        ) from None
    context.check_hostname = verify and check_name
    context.verify_mode = ssl.CERT_REQUIRED if verify else ssl.CERT_NONE
    try:
        if certificate := options.get("ssl_cert"):
            password = options.get("ssl_key_password", "")
            context.load_cert_chain(certificate, options.get("ssl_key"), password)
        if ciphers := options.get("ssl_cipher"):
            context.set_ciphers(ciphers)
    except OSError as error:
        raise ConfigError(
            phrase(
                "The URL's ssl_cert, ssl_key or ssl_cipher cannot be used ({cause}). Correct it.",
                cause=str(error),
            )
        ) from None
    return {"ssl": context}


def _is_local(host: str | None, options: dict[str, str]) -> bool:
    if options.get("unix_socket"):
        return True
    host = options.get("host", host)
    # Without a host in the URL, an option file can name one.
    return tls.is_local(host) if host else not any(k.startswith("read_default") for k in options)


def _flag(options: dict[str, str], name: str, default: bool) -> bool:
    try:
        return sqlalchemy.util.asbool(options.get(name, default))
    except ValueError:
        raise ConfigError(phrase("In the URL, {name} must be true or false.", name=name)) from None
