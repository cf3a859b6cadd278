"""Streams that cucumber-js 12.9 wrote for a small shop, and ways to damage them."""

import io
import json
from pathlib import Path

from closeout.core.model.issues import Declared
from closeout.core.runs.scenario_proof import prove
from closeout.formats.reports.cucumber import read_cucumber

FOLDER = Path(__file__).with_name("shop")


def stream(name):
    return (FOLDER / f"{name}.ndjson").read_bytes()


def read(data):
    return read_cucumber(io.BytesIO(data), "report.ndjson")


def judge(*files, ids=(), **options):
    return prove([read(data) for data in files], declared=[Declared(name) for name in ids], **options)


def messages(name):
    return [json.loads(line) for line in stream(name).splitlines()]


def of_kind(envelopes, kind):
    return [envelope[kind] for envelope in envelopes if kind in envelope]


def ndjson(envelopes):
    return "".join(json.dumps(envelope) + "\n" for envelope in envelopes).encode()
