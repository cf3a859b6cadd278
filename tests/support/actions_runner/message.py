"""The job that GitHub's Actions service would send to a runner, made from a workflow's steps."""

import re
import uuid

import jwt

_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}")


def job_message(run, event, steps, service_url, secrets, variables):
    plan, job = str(uuid.uuid4()), str(uuid.uuid4())
    github = {name[7:].lower(): value for name, value in run.env.items() if name.startswith("GITHUB_")}
    access = jwt.encode({"scp": f"Actions.Results:{plan}:{job}"}, None, "none")
    hidden = {"system.github.token": github.pop("token"), **secrets}
    plain = {
        "system.github.job": github["job"],
        "system.github.launch_endpoint": service_url,
        "system.github.results_endpoint": f"{service_url}/",
        "DistributedTask.EnhancedAnnotations": "true",
        "process.clean": "false",  # Or the runner would look through every process on the machine.
    }
    contexts = {
        "github": github | {"event": event},
        "strategy": {"job-index": 0},
        **{name: {} for name in ("matrix", "needs", "vars", "inputs")},
    }
    return {
        "messageType": "RunnerJobRequest",
        "plan": {"planId": plan, "planType": "actions", "version": 0},
        "timeline": {"id": str(uuid.uuid4())},
        "jobId": job,
        "jobName": "__default",
        "jobDisplayName": github["job"],
        "requestId": 0,
        "steps": [_step(step, index) for index, step in enumerate(steps)],
        "environmentVariables": [_template(variables)],
        "contextData": {name: _context(value) for name, value in contexts.items()},
        "variables": {name: {"value": value} for name, value in plain.items()}
        | {name: {"value": value, "isSecret": True} for name, value in hidden.items()},
        "resources": {
            "endpoints": [
                {
                    "name": "SystemVssConnection",
                    "url": f"{service_url}/",
                    "authorization": {"scheme": "OAuth", "parameters": {"AccessToken": access}},
                    "data": {"ResultsServiceUrl": f"{service_url}/"},
                }
            ]
        },
    }


def _step(step, index):
    if "uses" in step:
        name, _, ref = step["uses"].partition("@")
        reference = {"type": "repository", "repositoryType": "GitHub", "name": name, "ref": ref}
        inputs = step.get("with", {})
    else:
        reference, inputs = {"type": "script"}, {"script": step["run"]}
    minutes = step.get("timeout-minutes")
    return {
        "type": "action",
        "id": str(uuid.uuid4()),
        "name": f"__{index}",
        "contextName": step.get("id", f"__{index}"),
        "condition": step.get("if", "success()"),
        "reference": reference,
        "inputs": _template(inputs),
        "environment": _template(step.get("env", {})),
        "timeoutInMinutes": minutes and {"type": 6, "num": int(minutes)},
    }


def _template(value):
    """A mapping, a literal, or a text that is one whole expression."""
    if isinstance(value, dict):
        return {"type": 2, "map": [{"Key": _template(k), "Value": _template(v)} for k, v in value.items()]}
    expression = _EXPRESSION.fullmatch(str(value))
    return {"type": 3, "expr": expression[1]} if expression else {"type": 0, "lit": str(value)}


def _context(value):
    if isinstance(value, dict):
        return {"t": 2, "d": [{"k": key, "v": _context(item)} for key, item in value.items()]}
    return {"t": 1, "a": [_context(item) for item in value]} if isinstance(value, list) else value
