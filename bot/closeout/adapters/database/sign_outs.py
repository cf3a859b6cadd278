"""Sessions that were signed out, by digest. Every server reads them, since a cookie can be copied."""

from sqlalchemy import Connection, delete, insert, select

from closeout.adapters.database.tables import sign_outs


def add(connection: Connection, session: str, at: float, kept_for: float) -> None:
    """Also forgets the sessions whose cookies have expired."""
    connection.execute(delete(sign_outs).where(sign_outs.c.at < at - kept_for))
    if not has(connection, session):
        connection.execute(insert(sign_outs), {"session": session, "at": at})


def has(connection: Connection, session: str) -> bool:
    return connection.scalar(select(sign_outs.c.at).where(sign_outs.c.session == session)) is not None
