"""The stores that the settings name."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from closeout.adapters.database.connection import Database
from closeout.adapters.database.log_rows import LogRows
from closeout.adapters.extras import needing
from closeout.adapters.process.live_logs import LiveLogs, LogFolder
from closeout.adapters.storage.blobs import BlobFolder, BlobLock, Blobs
from closeout.interfaces.web.settings import Options


def blobs(options: Options, lock: BlobLock = nullcontext) -> Callable[[int], Blobs]:
    """A function from a repository's id to its blob store."""
    if options.s3_url is None:
        return lambda repository: BlobFolder(options.data_dir / "blobs" / str(repository), lock)
    with needing("s3", "CLOSEOUT_S3_URL"):
        from closeout.adapters.storage.s3 import Bucket
    secret = options.s3_secret_access_key.get_secret_value()
    bucket = Bucket(options.s3_url, options.s3_endpoint, options.s3_region, options.s3_access_key_id, secret)
    bucket.check()
    return partial(bucket.blobs, lock=lock)


def live_logs(options: Options, database: Database) -> LiveLogs:
    return LiveLogs(LogRows(database) if database.shared else LogFolder(options.data_dir / "hosted" / "logs"))
