"""Runs every check that applies to a repository."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from closeout.adapters.containers.engine import Engine, RunnerFault, ping
from closeout.adapters.git.checkout import find_base
from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.origin import Origin, find_origin
from closeout.adapters.git.repository import Repository
from closeout.adapters.github import lookups, setup
from closeout.adapters.github.app import App
from closeout.adapters.github.client import Client
from closeout.adapters.os_text import readable
from closeout.core.model.errors import CloseoutError, Unreadable, WrongUsage
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.policy import POLICY_PATHS, Policy
from closeout.core.model.wording import code, count, listing, short
from closeout.formats.github.workflows import Workflow, is_workflow, read_workflows
from closeout.formats.project.loose import texts
from closeout.views.check import check_name
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.gate.shared_policies import checkout_commits
from closeout.workflows.setup.doctor import app as app_checks
from closeout.workflows.setup.doctor import kept_tests, required, workflows
from closeout.workflows.setup.doctor.findings import Diagnosis, fix_for, or_else
from closeout.workflows.setup.doctor.red_ci import unheeded_checks
from closeout.workflows.setup.doctor.uses import Use, find_uses


@dataclass(frozen=True, kw_only=True)
class _Subject:
    repository: Repository
    variables: Mapping[str, str]
    base: str
    tip: str
    policy: Policy  # Empty, if there is no valid one.
    workflows: Sequence[Workflow]
    recorders: Sequence[Use]
    # These run from the default branch.
    gates: Sequence[Use]
    reviewers: Sequence[Use]

    @property
    def uses_app(self) -> bool:
        return self.has_settings or any(use.input("server") for use in self.recorders)

    @property
    def has_settings(self) -> bool:
        return bool(self.variables.get("CLOSEOUT_APP_ID"))

    @property
    def hosted(self) -> bool | None:
        """Whether the App runs containers, which only its settings tell."""
        if self.uses_app and not self.has_settings:
            return None
        on = self.variables.get("CLOSEOUT_HOSTED_RUNS", "").lower() in ("true", "1", "yes", "on")
        return self.has_settings and on


def examine(
    repository: Repository, base: str | None, repo: str | None, variables: Mapping[str, str]
) -> list[Diagnosis]:
    """Reads the base as last fetched, since only what is merged takes effect."""
    commits = checkout_commits(repository.git)
    name, tip = find_base(repository.git, base)
    default_tip = tip
    with suppress(Unreadable):
        default_tip = find_base(repository.git, None)[1]
    loaded = resolve_policy(commits, tip)
    found, errors = _workflows_at(commits, tip)
    on_default = find_uses(found if default_tip == tip else _workflows_at(commits, default_tip)[0])
    subject = _Subject(
        repository=repository,
        variables=app_checks.with_stored(variables),
        base=readable(name),
        tip=tip,
        policy=loaded.policy or Policy(),
        workflows=found,
        recorders=[use for use in find_uses(found) if use.mode == "record"],
        reviewers=[use for use in on_default if use.mode == "review"],
        gates=[use for use in on_default if use.mode == "gate"],
    )
    return [
        *_policy(subject, loaded),
        *_skills(subject.policy, loaded),
        *kept_tests.findings(subject.policy, commits.list_files(tip)),
        *(Diagnosis("workflows", "unchecked", error, "mend the file") for error in errors),
        *_workflows(subject),
        *unheeded_checks(subject.policy, found),
        *_docker(subject, loaded),
        *_github(subject, repo),
    ]


def _workflows_at(commits: GitCommits, commit: str) -> tuple[list[Workflow], list[str]]:
    return read_workflows(commits.read_files(commit, set(filter(is_workflow, commits.list_files(commit)))))


def _policy(subject: _Subject, loaded: LoadedPolicy) -> Iterator[Diagnosis]:
    where = code(f"{subject.base}@{short(subject.tip)}")
    if loaded.path is None:
        drafted = any((subject.repository.root / path).exists() for path in POLICY_PATHS)
        fix = (
            "merge the one in your work tree" if drafted else "run `closeout init`, and merge what it writes"
        )
        message = f"{where} has no policy, so nothing is required"
        yield Diagnosis("policy", "problem", message, f"{fix}; then `git fetch`")
    for error in loaded.errors:
        fix = "mend it with `closeout validate`; an admin accepts that change with `/closeout approve SHA`"
        yield Diagnosis("policy", "problem", f"the policy on {where} is invalid: {error}", fix)
    if (policy := loaded.policy) is None:
        return
    yield Diagnosis("policy", "ok", f"{loaded.path} on {where} is valid: {count(len(policy.items), 'item')}")
    if not policy.items:
        yield Diagnosis(
            "policy", "problem", "it accepts every pull request", "add what must be proven to `items`"
        )
    if "local" in policy.trust:
        message = "it trusts records from authors' own machines, which an author can forge"
        yield Diagnosis("policy", "warning", message, "remove `local` from `trust`")
    if policy.mode == "observe":
        yield Diagnosis(
            "policy", "warning", "it observes, and blocks nothing", "when ready, set `mode: enforce`"
        )


def _skills(policy: Policy, loaded: LoadedPolicy) -> list[Diagnosis]:
    named = {item.id: item.skill for item in policy.reviews if item.skill}
    fix = "merge the skill's file, which `closeout validate` names, or remove `skill`"
    absent = [
        Diagnosis("skills", "problem", f"the skill {code(skill)} of {code(id)} is not on the base", fix)
        for id, skill in named.items()
        if id in loaded.absent_files
    ]
    found = listing(path for id, path in loaded.item_files.items() if id in named)
    return or_else(absent, "skills", f"the base has {found}") if named else []


def _workflows(subject: _Subject) -> Iterator[Diagnosis]:
    gates, recorders = subject.gates, subject.recorders
    yield from workflows.recording(subject.policy, recorders, subject.base, subject.hosted)
    if not subject.uses_app:
        heard = [*recorders, *subject.reviewers]
        yield from workflows.gate(gates, heard, subject.workflows, subject.policy, subject.base)
        yield from workflows.unstarted_reviews(subject.policy, subject.reviewers)
    elif gates:
        message = f"both the App and {gates[0].workflow.path} publish a verdict, each from its own ledger"
        yield Diagnosis("gate", "problem", message, "delete that workflow and those that wake it")
    yield from workflows.timeouts([*recorders, *gates, *subject.reviewers])
    yield from workflows.checkouts([*gates, *subject.reviewers])
    if gates or recorders or subject.reviewers:
        yield from workflows.permissions(gates, recorders, subject.reviewers)
        yield from workflows.pins([*recorders, *gates, *subject.reviewers])


def _docker(subject: _Subject, loaded: LoadedPolicy) -> Iterator[Diagnosis]:
    items = [item for item in subject.policy.commands if item.container]
    if not items:
        return
    for warning in dict.fromkeys(
        loaded.absent_files[item.id] for item in items if item.id in loaded.absent_files
    ):
        yield Diagnosis("docker", "problem", str(warning), "merge that file, or name an `image`")
    for use in subject.recorders:
        needing = [item.id for item in items if any(use.records(item, part) for part in item.parts or [""])]
        if needing and any(label.startswith("macos") for label in texts(use.job.get("runs-on"))):
            message = f"{use.workflow.path} runs {listing(needing)} on macOS, where GitHub has no Docker"
            yield Diagnosis("docker", "problem", message, "record that on a Linux runner")
    address = subject.variables.get("CLOSEOUT_DOCKER_HOST") if subject.hosted else None
    try:
        ping(Engine(subject.repository.common_dir / "closeout", address or None))
    except RunnerFault as error:
        message = f"{listing(item.id for item in items)} cannot run on this machine"
        yield Diagnosis("docker", "problem", message, str(error))
    else:
        yield Diagnosis("docker", "ok", "this machine's Docker engine answers")


def _github(subject: _Subject, repo: str | None) -> Iterator[Diagnosis]:
    try:
        origin = find_origin(subject.repository.git, repo)
    except WrongUsage as error:
        if repo:
            raise
        for check in ("app", "deliveries", "required") if subject.uses_app else ("required",):
            yield Diagnosis(check, "unchecked", "GitHub was not asked", str(error))
        return
    app = None
    if subject.uses_app:
        try:
            app = app_checks.open_app(subject.variables)
        except CloseoutError as error:
            for check in ("app", "deliveries"):
                yield Diagnosis(check, "unchecked", str(error), app_checks.CREDENTIALS)
        else:
            yield from app_checks.access(app, origin.repository)
            yield app_checks.deliveries(app)
    yield from _branch(subject, origin, app)


def _branch(subject: _Subject, origin: Origin, app: App | None) -> Iterator[Diagnosis]:
    try:
        with _client(origin, app) as client:
            default = lookups.repository(client, origin.repository).default_branch
            rules = setup.branch_rules(client, origin.repository, subject.base)
    except CloseoutError as error:
        fix = f"push the branch; to read {origin.repository}, set GH_TOKEN or run `gh auth login`"
        yield Diagnosis("required", "unchecked", str(error), fix_for(error, fix))
        return
    if rules.tip != subject.tip:
        message = (
            f"GitHub's {code(subject.base)} is at {short(rules.tip)}, and {short(subject.tip)} was checked"
        )
        yield Diagnosis("base", "unchecked", message, "run `git fetch`, or push, and run this again")
    yield from required.merge_queue(rules, subject.recorders)
    name, app_id = check_name("enforce", subject.base, default), app_checks.app_id(subject.variables)
    if subject.policy.mode == "enforce":
        yield from required.required(rules, subject.base, name, subject.uses_app, app_id)
    elif any(one.name == name for one in rules.required):
        message = f"{code(subject.base)} requires {code(name)}, which `mode: observe` does not publish"
        yield Diagnosis("required", "problem", message, "set `mode: enforce`, or stop requiring the check")


def _client(origin: Origin, app: App | None) -> Client:
    """On the server there is often no person's token."""
    if (token := origin.token()) or app is None:
        return Client(origin.api_url, token)
    return app.client(app.installation_of(origin.repository))
