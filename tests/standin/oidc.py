"""The issuer of Actions OIDC tokens, at the path that Enterprise Server uses."""

import time
import uuid

import jwt
from jwt.algorithms import RSAAlgorithm

from tests.standin import keys
from tests.standin.messages import Refusal, Reply

PATH = "/_services/token"
KEY_ID = "standin"


class Issuer:
    def __init__(self, github):
        self.github = github
        self.issuer = github.url + PATH

    def claims(self, run):
        repository, pull, now = run.repository, run.pull, int(time.time())
        owner = repository.owner
        workflow_ref = f"{repository.full_name}/{run.path}@{run.ref}"
        subject = "pull_request" if run.event == "pull_request" else f"ref:{run.ref}"
        return {
            "iss": self.issuer,
            "aud": f"{self.github.url}/{owner.login}",
            "sub": f"repo:{owner.login}@{owner.id}/{repository.name}@{repository.id}:{subject}",
            "jti": str(uuid.uuid4()),
            "iat": now,
            "nbf": now - 5,
            "exp": now + 300,
            "actor": run.actor.login,
            "actor_id": str(run.actor.id),
            "base_ref": (pull.stack_base or pull.base) if pull else "",
            "check_run_id": str(next(iter(run.jobs.values()), run).id),
            "event_name": run.event,
            "head_ref": run.branch if pull else "",
            "job_workflow_ref": workflow_ref,
            "job_workflow_sha": run.sha,
            "ref": run.ref,
            "ref_protected": "false",
            "ref_type": "branch",
            "repository": repository.full_name,
            "repository_id": str(repository.id),
            "repository_owner": owner.login,
            "repository_owner_id": str(owner.id),
            "repository_visibility": "private" if repository.private else "public",
            "run_attempt": str(run.attempt),
            "run_id": str(run.id),
            "run_number": str(run.number),
            "runner_environment": "github-hosted",
            "sha": run.sha,
            "workflow": run.name,
            "workflow_ref": workflow_ref,
            "workflow_sha": run.sha,
        }

    def mint(self, run, audience=None, **overrides):
        claims = self.claims(run) | ({"aud": audience} if audience else {}) | overrides
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, keys.private_key(), "RS256", headers={"kid": KEY_ID})

    def answer(self, request):
        match request.path.removeprefix(PATH):
            case "/.well-known/openid-configuration":
                algorithms = {"id_token_signing_alg_values_supported": ["RS256"]}
                return Reply(
                    {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/.well-known/jwks"} | algorithms
                )
            case "/.well-known/jwks":
                key = RSAAlgorithm.to_jwk(keys.private_key().public_key(), as_dict=True)
                return Reply({"keys": [key | {"kid": KEY_ID, "alg": "RS256", "use": "sig"}]})
            case "/request":
                run = self.github.nodes.get(f"WorkflowRun_{request.query.get('run')}")
                if (
                    not run
                    or request.credential != run.oidc_request_token
                    or "id_token" not in run.permissions
                ):
                    raise Refusal(401, "Bad credentials")
                return Reply({"value": self.mint(run, request.query.get("audience"))})
        raise Refusal(404, violation="unknown route")
