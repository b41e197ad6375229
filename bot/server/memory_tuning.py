"""Keeps a long-running bot's memory small, and its pauses short."""

import ctypes
import gc
import platform

_M_ARENA_MAX, _ARENAS = -8, 2


def share_heaps() -> None:
    """glibc would give each thread a heap of its own, and each would grow to its own peak.

    Python lets one thread allocate at a time anyway. Call it before threads start.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, _ARENAS)


def exempt_from_collection() -> None:
    """A full collection stops every thread while it walks the libraries and catalogues."""
    gc.collect()
    gc.freeze()
