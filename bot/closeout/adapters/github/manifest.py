"""What the App needs of GitHub, and registering it through the manifest flow."""

from typing import Literal, NamedTuple
from urllib.parse import quote

from closeout.adapters.github.client import Client, Denied, Json, Missing
from closeout.core.model.errors import Refused
from closeout.core.model.values import Value


class Need(NamedTuple):
    title: str  # As GitHub's settings page has it.
    permission: str
    access: Literal["read", "write"]
    why: str
    events: tuple[str, ...] = ()


NEEDS = (
    Need("Checks", "checks", "write", "publish the verdict; read CI", ("check_run", "check_suite")),
    Need(
        "Pull requests",
        "pull_requests",
        "write",
        "read reviews and threads; comment and react",
        ("pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread"),
    ),
    Need(
        "Contents",
        "contents",
        "read",
        "read the policy, feature files, and the code for hosted runs",
        ("push",),
    ),
    Need("Issues", "issues", "read", "read linked issues and comment commands", ("issues", "issue_comment")),
    Need("Commit statuses", "statuses", "read", "read CI", ("status",)),
    Need(
        "Actions",
        "actions",
        "read",
        "tie a record to its workflow run; read its artifacts",
        ("workflow_run",),
    ),
    Need("Merge queues", "merge_queues", "read", "judge merge groups", ("merge_group",)),
    Need("Members (organisation)", "members", "read", "read the teams that a policy names"),
    Need("Metadata", "metadata", "read", "read people's permissions", ("repository",)),
)
PERMISSIONS = {need.permission: need.access for need in NEEDS}
EVENTS = tuple(event for need in NEEDS for event in need.events)


class Registered(Value, frozen=True, kw_only=True):
    id: int
    name: str
    html_url: str
    pem: str
    webhook_secret: str
    client_id: str
    client_secret: str


def manifest(name: str, public_url: str, redirect_url: str) -> Json:
    return {
        "name": name,
        "description": "Accepts a pull request only on recorded proof.",
        "url": public_url,
        "hook_attributes": {"url": f"{public_url}/webhook", "active": True},
        "redirect_url": redirect_url,
        "callback_urls": [f"{public_url}/sign-in/callback"],
        "setup_url": f"{public_url}/",
        "public": False,  # Anyone could install a public App, and so use this server.
        "default_permissions": PERMISSIONS,
        "default_events": EVENTS,
    }


def form_url(web_url: str, organisation: str, state: str) -> str:
    """Where a browser posts the manifest. With no organisation, the App is the person's own."""
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{web_url}{owner}/settings/apps/new?state={state}"


def convert(api_url: str, code: str) -> Registered:
    try:
        with Client(api_url, None) as client:
            app = client.send("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    except (Missing, Denied):
        raise Refused(
            "GitHub does not know this registration, which lasts an hour; "
            "delete the App there if it was made, and start again"
        ) from None
    if not app.get("webhook_secret"):
        raise Refused("GitHub gave the App no webhook secret; delete the App there, and start again")
    return Registered(**{name: app[name] for name in Registered.__struct_fields__})


def install_url(html_url: str) -> str:
    return f"{html_url}/installations/new"
