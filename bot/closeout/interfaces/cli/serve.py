"""`closeout serve`."""

from closeout.adapters.extras import needing
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Reply, command, option


@command(
    option("--host", "HOST", "the address to listen on (default: %(default)s)", default="127.0.0.1"),
    option("--port", "PORT", "the port (default: %(default)s)", type=int, default=8000),
)
def serve(host: str, port: int) -> Reply:
    """Run the GitHub App."""
    if not 0 <= port <= 65535:
        raise WrongUsage(f"{port} is not a port; the highest is 65535")
    with needing("server", "`closeout serve`"):
        from closeout.interfaces import web

        web.serve(host, port)
    return Reply({"stopped": True})
