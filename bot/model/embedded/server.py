"""The process that fetches and serves the embedded model.

It reads its options from the first line of standard input and reports in JSON lines. It ends when
that input closes, which happens however the parent dies.
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

from bot.config.settings import Embedded
from bot.errors import OutsideError
from bot.model.embedded.download import obtain

_MOST_THREADS = 8
_CLEAN_UP_SECONDS = 2
# A cancelled prompt is dropped between batches, so a small batch makes Stop quick.
_BATCH = 64
_PROMPT_CACHE_MIB = 1024
# SQL repeats names and joins of its prompt, so the next tokens are guessed from where the last
# two stood before. Checking three guesses costs little more than writing one token.
_GUESS_FROM, _GUESSED = 2, 3


def usable_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """Returns the cores that a container's quota allows. More threads slow llama.cpp down."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    try:
        quota, period = map(int, quota_file.read_text().split())
    except (OSError, ValueError):
        return cores
    return max(1, min(cores, quota // period))


def _serve(path: Path, settings: Embedded, options: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.api_keys = [options["key"]]
    params.ui = params.warmup = params.fit_params = False
    params.verbosity = 1
    params.n_ctx, params.n_parallel = settings.context_tokens, 1
    params.n_batch = params.n_ubatch = _BATCH
    params.cache_ram_mib = _PROMPT_CACHE_MIB
    # Unlike a mapped file, memory of our own can have huge pages.
    params.load_mode = type(params.load_mode).LLAMA_LOAD_MODE_NONE
    params.speculative.types = [
        xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE
    ]
    params.speculative.ngram_simple.size_n = _GUESS_FROM
    params.speculative.ngram_simple.size_m = _GUESSED
    if options["prefixes"]:
        params.slot_save_path = options["prefixes"] + os.sep
    threads = settings.threads or min(usable_cores(), _MOST_THREADS)
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    return xllamacpp.Server(params)


def _end_with_parent(serving: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    if not serving.is_set():
        # Lets a conversion remove its temporary file.
        signal.raise_signal(signal.SIGTERM)
        time.sleep(_CLEAN_UP_SECONDS)
    os._exit(0)


def main() -> None:
    # llama.cpp prints too, so the reports get standard output to themselves.
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def report(**fields: str) -> None:
        print(json.dumps(fields), file=reports, flush=True)

    options = json.loads(sys.stdin.readline())
    settings = Embedded.model_validate(options["settings"])
    serving = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    watcher = threading.Thread(target=_end_with_parent, args=(serving,), daemon=True)
    watcher.start()
    try:
        weights = obtain(settings, lambda text: report(progress=text))
    except OutsideError as error:
        report(unavailable=str(error))
        return
    serving.set()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    report(name=weights.name, path=str(weights.path))
    server = _serve(weights.path, settings, options)
    report(address=server.listening_address)
    watcher.join()
