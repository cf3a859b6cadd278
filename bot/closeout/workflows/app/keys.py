"""The App's signing keys. They are in the database, so all its servers have the same ones."""

import time

from sqlalchemy import Connection

from closeout.adapters.database import signing_keys
from closeout.adapters.database.connection import Database
from closeout.adapters.signing.signer import new_key
from closeout.core.model.acceptance import PublishedKeys
from closeout.core.model.errors import Refused
from closeout.core.model.wording import code


def published(database: Database) -> PublishedKeys:
    private_key(database)  # Makes the first key, if there is none.
    with database.reading() as connection:
        return PublishedKeys(tuple(signing_keys.published(connection)))


def private_key(database: Database) -> bytes:
    with database.reading() as connection:
        found = signing_keys.private_key(connection)
    if found is None:
        with database.writing() as connection:
            _unretired(connection, at_least=1)
            found = signing_keys.private_key(connection)
    assert found
    return found


def prepare(database: Database) -> None:
    """Publishes the next key, so that deploy jobs can trust it before it signs."""
    with database.writing() as connection:
        _unretired(connection, at_least=2)


def rotate(database: Database) -> None:
    """The next key signs from now on. The old one stays published, for the envelopes that it signed."""
    with database.writing() as connection:
        signing_keys.retire(connection, _unretired(connection, at_least=2)[0], time.time())


def remove(database: Database, id: str) -> None:
    with database.writing() as connection:
        state = {key.id: key.state for key in signing_keys.published(connection)}.get(id)
        if state is None:
            raise Refused(f"there is no key {code(id)}; `closeout keys list` shows them")
        if state == "signing":
            raise Refused(f"{code(id)} is the key that signs; run `closeout keys rotate` first")
        signing_keys.remove(connection, id)


def _unretired(connection: Connection, at_least: int) -> list[str]:
    """Their ids, the signing key's first. Those that are lacking are made."""
    ids = [key.id for key in signing_keys.published(connection) if key.state != "retired"]
    while len(ids) < at_least:
        key = new_key()
        signing_keys.add(connection, key.id, key.public, key.private, time.time())
        ids.append(key.id)
    return ids
