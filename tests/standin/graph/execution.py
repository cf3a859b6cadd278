"""Validates a query, executes it, and pages its connections."""

# ruff: noqa: N803  (arguments have their GraphQL names)

import base64
import inspect
from functools import lru_cache, partial

import graphql
from graphql import GraphQLError

from tests.standin import schemas
from tests.standin.graph import limits, repositories
from tests.standin.graph.common import Failure
from tests.standin.messages import Refusal, Reply

PAGING = ("first", "last", "after", "before")
PERMISSIONS = {
    "CheckSuite.workflowRun": "actions",
    "Commit.checkSuites": "checks",
    "Commit.status": "statuses",
    "Commit.statusCheckRollup": "checks statuses",
    "PullRequest.closingIssuesReferences": "issues",
    "Ref.branchProtectionRule": "administration",
    "Repository.issue": "issues",
    "Repository.object": "contents",
    "Repository.pullRequest": "pull_requests",
    "Repository.pullRequests": "pull_requests",
    "Repository.ref": "contents",
}


@lru_cache(maxsize=256)
def _compile(query):
    try:
        document = graphql.parse(query)
    except GraphQLError as error:
        return None, [error]
    return document, graphql.validate(schemas.graphql_schema(), document)


def answer(github, request):
    if request.token.kind in ("anonymous", "app"):
        raise Refusal(401, "This endpoint requires you to be authenticated.")
    body, schema = request.body or {}, schemas.graphql_schema()
    variables = body.get("variables") or {}
    document, errors = _compile(body.get("query", ""))
    if not errors and github.faults.undefined and (lacking := _undefined(document, github.faults.undefined)):
        return Reply({"errors": lacking})
    errors = errors or limits.check(schema, document, variables)
    reply = {}
    if not errors:
        with github.lock:
            result = graphql.execute_sync(
                schema,
                document,
                repositories.query(github, request.token),
                context_value=request.token,
                variable_values=variables,
                operation_name=body.get("operationName"),
                field_resolver=partial(_resolve, github.faults.nulls),
            )
        reply, errors = {"data": result.data}, result.errors or []
    for error in errors:
        if isinstance(error.original_error, Failure):
            reply.setdefault("errors", []).append(error.formatted | {"type": error.original_error.type})
        else:
            reply.setdefault("errors", []).append(error.formatted)
            github.violations.append(f"{request}: {error.message}")
    return Reply(reply)


def _undefined(document, names):
    """GitHub's errors for the query's fields that are among those names."""
    types, errors = graphql.TypeInfo(schemas.graphql_schema()), []

    class Fields(graphql.Visitor):
        def enter_field(self, node, *_):
            type, field = types.get_parent_type().name, node.name.value
            if f"{type}.{field}" in names:
                about = {"code": "undefinedField", "typeName": type, "fieldName": field}
                errors.append(
                    {"extensions": about, "message": f"Field '{field}' doesn't exist on type '{type}'"}
                )

    graphql.visit(document, graphql.TypeInfoVisitor(types, Fields()))
    return errors


def _resolve(nulls, source, info, /, **arguments):
    name, token = f"{info.parent_type.name}.{info.field_name}", info.context
    if name in nulls:
        return None
    if info.field_name not in source:
        raise GraphQLError(f"the stand-in does not model {name}")
    for permission in PERMISSIONS.get(name, "").split():
        if not token.may(source["_repository"], permission):
            raise Failure("FORBIDDEN", "Resource not accessible by integration")
    value = source[info.field_name]
    arguments = {key: argument for key, argument in arguments.items() if argument is not None}
    paged = limits.is_connection(info.return_type)
    paging = {key: arguments.pop(key) for key in (*PAGING, "orderBy") if paged and key in arguments}
    modelled = inspect.getargs(value.__code__).args if callable(value) else ()
    if unknown := arguments.keys() - modelled:
        raise GraphQLError(f"the stand-in does not model {name}({', '.join(sorted(unknown))}:)")
    if "viewer" in modelled:
        arguments["viewer"] = token
    value = value(**arguments) if callable(value) else value
    return _connection(value, **paging) if paged and value is not None else value


def _cursor(index):
    return base64.b64encode(f"cursor:{index}".encode()).decode()


def _index(cursor):
    try:
        return int(base64.b64decode(cursor).removeprefix(b"cursor:"))
    except ValueError:
        raise GraphQLError(f"`{cursor}` does not appear to be a valid cursor.") from None


def _connection(value, first=None, last=None, after=None, before=None, orderBy=None):
    """`value` is a list of nodes, or a dict of `nodes` and the connection's own fields."""
    own = value if isinstance(value, dict) else {"nodes": value}
    nodes = own["nodes"]
    if orderBy:
        key = {"CREATED_AT": "createdAt", "UPDATED_AT": "updatedAt"}[orderBy["field"]]
        nodes = sorted(nodes, key=lambda node: node[key])[:: -1 if orderBy["direction"] == "DESC" else 1]
    span = range(len(nodes))[_index(after) + 1 if after else 0 : _index(before) if before else None]
    span = span[-last:] if last else span[:first]
    page = {
        "hasNextPage": span.stop < len(nodes),
        "hasPreviousPage": span.start > 0,
        "startCursor": _cursor(span[0]) if span else None,
        "endCursor": _cursor(span[-1]) if span else None,
    }
    edges = [{"cursor": _cursor(i), "node": nodes[i]} | nodes[i].get("_edge", {}) for i in span]
    return (
        {"totalCount": len(nodes)}
        | own
        | {"nodes": [nodes[i] for i in span], "edges": edges, "pageInfo": page}
    )
