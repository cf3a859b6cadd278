"""`closeout db`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from closeout.adapters.extras import needing
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply

if TYPE_CHECKING:
    from closeout.interfaces.web.settings import Options
    from closeout.workflows.app.backup import Copied

_DONE = {"backup": "Backed up", "restore": "Restored", "copy": "Copied and verified"}


@click.command(cls=Command)
@click.argument("action", type=click.Choice(_DONE), help="`copy` goes from SQLite to PostgreSQL")
@click.argument(
    "path",
    type=click.Path(readable=False, path_type=Path),
    required=False,
    help="the backup's folder; for copy, the SQLite file",
)
def db(action: str, path: Path | None) -> Reply:
    """Back up, restore or move the App's data."""
    with needing("server", "`closeout db`"):
        from closeout.interfaces.web.settings import read_options
        from closeout.workflows.app import backup
    options = read_options()
    if action == "copy":
        moved = _copy(options, path or options.data_dir / backup.DATABASE)
    elif path is None:
        raise WrongUsage(f"`closeout db {action}` needs the backup's folder")
    elif not isinstance(options.database, Path):
        raise WrongUsage(f"`closeout db {action}` is for SQLite; on PostgreSQL use pg_dump and pg_restore")
    elif action == "backup":
        moved = backup.back_up(options.database, options.data_dir, path.absolute())
    else:
        moved = backup.restore(path, options.database, options.data_dir)
    text = f"{_DONE[action]}. Ledgers: {moved.ledgers:,}. Files: {moved.files:,}."
    if options.s3_url and action != "copy":
        text += f" The files in {options.s3_url} are not part of a backup."
    if action == "restore":
        text += " Runs since the backup are forgotten, failures too: run them again on open pull requests."
    return Reply(moved._asdict(), text)


def _copy(options: "Options", source: Path) -> "Copied":
    from closeout.interfaces.web import storage
    from closeout.workflows.app import backup

    if isinstance(options.database, Path):
        raise WrongUsage("set CLOSEOUT_DATABASE_URL to the empty PostgreSQL database to copy into")
    if (source.parent / "blobs").is_dir() and not (options.data_dir / "blobs").is_dir():
        raise WrongUsage(f"its files are in {source.parent}; set CLOSEOUT_DATA_DIR to that folder")
    with needing("postgres", "PostgreSQL"):
        from closeout.adapters.database.postgres import Postgres
    target = Postgres(options.database)
    try:
        return backup.copy(
            source, options.data_dir, target, storage.blobs(options) if options.s3_url else None
        )
    finally:
        target.engine.dispose()
