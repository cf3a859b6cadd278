"""Runs one reader's harness under atheris, which ends the process when it is done."""

import gc
import random
import sys
from types import FunctionType

import atheris

from tests.fuzz import mutations
from tests.fuzz.targets import TARGETS

# Coverage of the readers guides the search. Instrumenting the rest would only slow it down.
GUIDES = [
    "closeout.formats",
    "closeout.core.commands",
    "closeout.core.people.agents",
    "closeout.core.model.policy",
]
GUIDES += [
    "closeout.core.model.scenario",
    "closeout.core.model.records",
    "closeout.views.escaping",
    "closeout.adapters.storage.zip_file",
    "zipfile",
]


def fuzz(name, seconds, folder):
    target = TARGETS[name]
    seeds = target.seeds()
    corpus = folder / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        target.harness(seed)  # Loads what is imported lazily.
        (corpus / f"seed-{number}").write_bytes(seed)
    _instrument()

    def mutate(data, most, seed):
        chance = random.Random(seed)
        change = chance.choice([target.mutate, target.mutate, mutations.text, None])
        try:
            return change(data, chance, target.words)[:most] if change else atheris.Mutate(data, most)
        except (ValueError, RecursionError):  # It is no longer a document.
            return change(chance.choice(seeds).strip(), chance, target.words)[:most]

    options = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=65536", "-len_control=0", "-verbosity=0"]
    options += [f"-artifact_prefix={folder}/{name}-", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *options, str(corpus)], target.harness, custom_mutator=mutate)
    atheris.Fuzz()


def _instrument():
    for function in [found for found in gc.get_objects() if isinstance(found, FunctionType)]:
        if (function.__module__ or "").startswith(tuple(GUIDES)) and "<locals>" not in function.__qualname__:
            atheris.instrument_func(function)
