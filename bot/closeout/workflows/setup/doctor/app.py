"""Is the App registered and installed with what it needs, and do its webhooks arrive?"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from closeout.adapters.app_client.server import check_address
from closeout.adapters.github import setup
from closeout.adapters.github.app import App
from closeout.adapters.github.client import PAGE, Missing
from closeout.adapters.github.deliveries import DeliveryAttempt, newest_first
from closeout.adapters.github.manifest import EVENTS, PERMISSIONS
from closeout.adapters.storage import credentials
from closeout.core.model.errors import CloseoutError, WrongUsage
from closeout.core.model.wording import code, count, listing
from closeout.formats.text import decode
from closeout.workflows.setup.doctor.findings import Diagnosis, fix_for, or_else

CREDENTIALS = "set the server's CLOSEOUT_DATA_DIR, or its CLOSEOUT_APP_ID and CLOSEOUT_PRIVATE_KEY_FILE"


def with_stored(variables: Mapping[str, str]) -> Mapping[str, str]:
    """The variables, filled in from the set-up page's stored credentials if those are for the same App."""
    stored = credentials.read(Path(variables.get("CLOSEOUT_DATA_DIR") or "closeout-data"))
    if stored is None or app_id(variables) not in (None, stored.app_id):
        return variables
    return {
        "CLOSEOUT_APP_ID": str(stored.app_id),
        "CLOSEOUT_PRIVATE_KEY": stored.private_key,
        "CLOSEOUT_GITHUB_API_URL": stored.github_api_url,
        **{name: value for name, value in variables.items() if value},
    }


def app_id(variables: Mapping[str, str]) -> int | None:
    given = variables.get("CLOSEOUT_APP_ID", "")
    return int(given) if given.isascii() and given.isdigit() else None


def open_app(variables: Mapping[str, str]) -> App:
    """The App from the environment. The server's settings class would need its extra and a webhook secret."""
    key, file = variables.get("CLOSEOUT_PRIVATE_KEY", ""), variables.get("CLOSEOUT_PRIVATE_KEY_FILE")
    if not (id := app_id(variables)) or not (key or file):
        raise WrongUsage("the App's id and key are not in the environment")
    try:
        key = decode(Path(file).read_bytes(), file) if file else key.replace("\\n", "\n")
    except OSError as error:
        raise WrongUsage(f"{file} cannot be read: {error.strerror}") from None
    api_url = variables.get("CLOSEOUT_GITHUB_API_URL") or "https://api.github.com"
    check_address(api_url)
    return App(api_url, id, key)


def access(app: App, repository: str) -> list[Diagnosis]:
    try:
        with app.own_client() as client:
            asked = setup.registration(client)
            try:
                accepted = setup.installation(client, repository)
            except Missing:
                accepted = None
    except CloseoutError as error:
        return [Diagnosis("app", "unchecked", str(error), fix_for(error, CREDENTIALS))]
    message = f"the App is installed on {repository}, with its permissions and events"
    return or_else(_faults(asked, accepted, repository), "app", message)


def _faults(
    asked: setup.AppPermissions, accepted: setup.AppPermissions | None, repository: str
) -> Iterator[Diagnosis]:
    if lacking := _lacking(asked):
        fix = "add that under Permissions & events in the App's settings, then accept it in the installation"
        yield Diagnosis("app", "problem", f"the App lacks {listing(lacking, 30)}", fix)
    if accepted is None:
        fix = "install it there, under Install App in its settings"
        yield Diagnosis("app", "problem", f"the App is not installed on {repository}", fix)
        return
    if accepted.suspended:
        yield Diagnosis("app", "problem", "the installation is suspended", "unsuspend it in its settings")
    # Only an organisation has members to grant.
    if waiting := [need for need in _lacking(accepted) if need not in (*lacking, "members: read")]:
        fix = "as an owner of the account, review the App's request in the installation's settings"
        yield Diagnosis("app", "problem", f"the installation has not accepted {listing(waiting, 30)}", fix)


def _lacking(grant: setup.AppPermissions) -> list[str]:
    has = grant.permissions
    permissions = [
        f"{name}: {level}" for name, level in PERMISSIONS.items() if has.get(name) not in (level, "write")
    ]
    # Write access to checks subscribes an App to their events.
    implied = ("check_run", "check_suite") if has.get("checks") == "write" else ()
    return permissions + [f"event {name}" for name in EVENTS if name not in (*grant.events, *implied)]


def deliveries(app: App) -> Diagnosis:
    try:
        with app.own_client() as client:
            return _judge(list(islice(newest_first(client), PAGE)))
    except CloseoutError as error:
        fix = fix_for(error, "check the App's credentials and webhook URL")
        return Diagnosis("deliveries", "unchecked", str(error), fix)


def _judge(recent: Sequence[DeliveryAttempt]) -> Diagnosis:
    if not recent:
        fix = "see that the App's webhook is active, push to a pull request, and run this again"
        return Diagnosis("deliveries", "unchecked", "GitHub lists no recent webhook", fix)
    arrived = {one.guid for one in recent if one.description == "OK"}
    lost = {one.guid for one in recent} - arrived
    newest = recent[0]
    if newest.description != "OK":
        fix = "see that `closeout serve` is up, and that the App's webhook URL is its address with /webhook"
        if newest.status == 401:
            fix = "make CLOSEOUT_WEBHOOK_SECRET the same as the App's webhook secret"
        at = datetime.fromtimestamp(newest.at, UTC)
        message = f"the newest webhook, at {at:%Y-%m-%d %H:%M %Z}, failed: {code(newest.description)}"
        return Diagnosis("deliveries", "problem", message, fix)
    if lost:
        message = f"{len(lost)} of the last {count(len(lost | arrived), 'webhook')} never arrived"
        fix = "redeliver them under Advanced in the App's settings, or comment `/closeout recheck`"
        return Diagnosis("deliveries", "warning", message, fix)
    return Diagnosis("deliveries", "ok", f"the last {count(len(arrived), 'webhook')} arrived")
