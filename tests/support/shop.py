POLICY = ".acpdash/closeout.yaml"
TESTS = "{id: tests, kind: command, run: make test}"
CI = "{id: ci, kind: ci}"
THREADS = "{id: threads, kind: reviewThreads}"


def policy(*items):
    return {POLICY: f"version: 1\ntrust: [actions, local]\nitems: [{', '.join(items)}]\n"}


def shop(github, *items, name="acme/shop", **options):
    repo = github.repository(name, policy(*items), **options)
    repo.grant("ann", "write")
    return repo


def opened(app, *items, **options):
    pr = shop(app.github, *items, **options).open_pull("bob")
    app.settle()
    return pr


def cost(app, act):
    """The requests to GitHub that `act` causes."""
    app.settle()
    app.github.requests.clear()
    act()
    app.settle()
    return [str(request) for request in app.github.requests]
