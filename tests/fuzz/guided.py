"""Runs one harness under atheris. It goes on after a finding, and saves one input for each cause."""

import gc
import multiprocessing
import random
import signal
import sys
import traceback
from functools import partial
from types import FunctionType

import atheris

from tests.fuzz import mutations
from tests.fuzz.targets import TARGETS

# Coverage of the readers guides the search. Instrumenting the rest would only slow it down.
GUIDES = (
    *("closeout.formats", "closeout.workflows.setup", "closeout.views.escaping", "zipfile", "tarfile"),
    *("closeout.core.commands", "closeout.core.people.agents", "closeout.core.reviews.bots"),
    *("closeout.core.kinds.browser", "closeout.core.model.globs", "closeout.core.model.policy"),
    *("closeout.core.model.items", "closeout.core.model.reports"),
    *("closeout.core.model.records", "closeout.core.model.scenario", "closeout.adapters.signing"),
    *("closeout.adapters.storage.zip_file", "closeout.adapters.process", "closeout.adapters.browser.hiding"),
)
CPU_SECONDS = 5  # For one input. Instrumented code is several times slower than the product.


class TooSlow(BaseException):
    """No reader's `except` catches it."""


def fuzz(name, seconds, folder):
    """Returns whether it found something. atheris ends its process when it is done, so it gets its own."""
    for earlier in folder.glob(f"{name}-*"):
        earlier.unlink()
    process = multiprocessing.Process(target=_search, args=(name, seconds, folder))
    process.start()
    process.join()
    return bool(process.exitcode) or any(folder.glob(f"{name}-*"))


def _search(name, seconds, folder):
    target = TARGETS[name]
    seeds = target.seeds()
    corpus = folder / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    _instrument(_modules_entered(target.harness, seeds))
    signal.signal(signal.SIGVTALRM, _too_slow)
    options = [f"-max_total_time={seconds}", "-max_len=65536", "-len_control=0"]
    options += ["-timeout=600", "-report_slow_units=600"]  # These count wall time, which load stretches.
    options += [f"-artifact_prefix={folder}/{name}-", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup(
        [sys.argv[0], *options, str(corpus)],
        lambda data: _try(name, folder, data),
        custom_mutator=partial(_mutate, target, seeds),
    )
    atheris.Fuzz()


def _try(name, folder, data):
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        try:
            TARGETS[name].harness(data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [one for one in frames if "site-packages" not in one.filename and one.filename != __file__]
        place = next((one for one in reversed(ours) if "/closeout/" in one.filename), ours[-1])
        saved = folder / f"{name}-{type(error).__name__}-{place.name.strip('<>')}-{place.lineno}"
        if not saved.exists():
            print(f"Found {saved}", *traceback.format_exception(error, limit=-6), sep="\n", flush=True)
        if not saved.exists() or len(data) < saved.stat().st_size:
            saved.write_bytes(data)


def _too_slow(*_):
    raise TooSlow


def _mutate(target, seeds, data, most, seed):
    chance = random.Random(seed)
    # Large inputs are slow, so they are seldom made, and seldom built upon.
    if len(data) > 2 * max(5000, *map(len, seeds)):
        data = chance.choice(seeds)
    changes = [target.mutate, mutations.text, None, mutations.stretched]
    [change] = chance.choices(changes, [100, 50, 50, 1])
    try:
        return change(data, chance, target.words)[:most] if change else atheris.Mutate(data, most)
    except (ValueError, RecursionError):  # It is no longer a document.
        return mutations.text(chance.choice(seeds), chance, target.words)[:most]


def _modules_entered(harness, seeds):
    """Instrumenting every reader would take longer than a short run."""
    for seed in seeds:
        harness(seed)  # Loads what is imported lazily, since an import enters a module too.
    names = set()
    sys.settrace(lambda frame, *_: names.add(frame.f_globals.get("__name__", "")))
    for seed in seeds:
        harness(seed)
    sys.settrace(None)
    return {name for name in names if name.startswith(GUIDES)}


def _instrument(modules):
    for function in [found for found in gc.get_objects() if isinstance(found, FunctionType)]:
        if function.__module__ in modules and "<locals>" not in function.__qualname__:
            atheris.instrument_func(function)
