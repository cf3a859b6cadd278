"""Each guard stops its act. The calls go over MCP to real Chromium, and both servers are the test's own."""

import json
import socket
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from closeout.adapters.browser.gateway import connect_directly, connect_publicly
from closeout.adapters.browser.hiding import HiddenTexts
from closeout.adapters.browser.journal import Journal, Rules
from closeout.adapters.browser.serving import BrowserSetup, serve_case
from closeout.core.kinds.browser.guards import origin_of
from closeout.core.model.browser_cases import BrowserCase, CaseStep
from tests.support import tools

pytestmark = pytest.mark.slow

LEAVING = """
<img src="OTHER/image"><iframe src="OTHER/frame"></iframe><iframe src="/away"></iframe>
<button onclick="window.open('OTHER/popup')">Pop up</button>
<script>
fetch("OTHER/fetch"); fetch("/away"); new WebSocket("OTHER/socket".replace("http", "ws"));
new Worker(URL.createObjectURL(new Blob(["fetch('OTHER/worker')"])));
const peer = new RTCPeerConnection({iceServers: [{urls: "OTHER".replace("http://", "stun:")}]});
peer.createDataChannel("x"); peer.setLocalDescription();
</script>"""
CONTROLS = """
<script>var act = (name) => fetch("OTHER/" + name, {mode: "no-cors"})</script>
<button onclick="act('delete')"><span>Row 1</span> Delete</button>
<button onclick="act('icon')" title="Pay now" aria-label="Go">$</button>
<section aria-label="Card" style="float: left"><button onclick="act('inner')">Remove</button></section>
<a href="mailto:" onclick="act('mail'); return false">Write</a>
<a href="tel:" onclick="act('tel'); return false">Ring</a>
<a href="SMS:" onclick="act('sms'); return false">Text</a>
<form onsubmit="act('form'); return false"><input aria-label="Message"><button>Send</button></form>
<button onclick="confirm('Delete it all?') && act('confirmed')">Tidy</button>
<select aria-label="Bulk" onchange="act('option')"><option>Keep<option>Delete all</select>
<iframe srcdoc="<form onsubmit='parent.act(`framed`); return false'>
<input aria-label=Sum><button>Pay"></iframe>
<a href="/books/1/delete" onclick="act('link'); return false">Cross</a>
<form action="/pay" onsubmit="act('action'); return false"><button>Onward</button></form>
<input aria-label="Before"><select onchange="act('arrow')"><option>Keep<option>Delete all</select>
<button onclick="act('harmless')">Payments and senders</button>"""


class Recording(ThreadingHTTPServer):
    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.paths, self.connections = pages, [], 0
        self.url = f"http://127.0.0.1:{self.server_port}"

    def verify_request(self, *_):
        self.connections += 1
        return True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        page = self.server.pages.get(self.path, "<p>Here")
        self.send_response(302 if page.startswith("http") else 200)
        self.send_header(*(("Location", page) if page.startswith("http") else ("Content-Type", "text/html")))
        self.send_header("Set-Cookie", "visit=s3ss10n-c00k1e")
        self.end_headers()
        self.wfile.write(page.encode())

    def do_DELETE(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def listening(pages):
    with Recording(pages) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def other():
    with listening({}) as server:
        yield server


@pytest.fixture
def walk(other, tmp_path):
    """Calls `script` with a function that calls a tool, and which returns its error or None."""
    pages = {"/leaving": LEAVING, "/controls": CONTROLS, "/away": "OTHER/redirected"}
    pages |= {"/login": '{"accessToken": "t0k3n-0f-4-us3r", "echo": "s3ss10n-c00k1e"}'}
    pages |= {"/form": '<input aria-label="Note" maxlength="16"><a href="/out?csrf=f0rg3ry">Leave</a>'}

    def run(script, api=False, allow_other=False, destructive=False, max_actions=100):
        origins = [origin_of(server.url) for server in (site, other)][: 1 + allow_other]
        rules = Rules(url=site.url, origins=origins, destructive=destructive, max_actions=max_actions)
        case = BrowserCase(id="a", name="A", place="a:1", steps=(CaseStep("When I try"),), api=api)
        journal, variables = Journal(case, rules, HiddenTexts(case.text)), {"HOME": str(tmp_path)}
        program = tools.program("chromium")
        setup = BrowserSetup(program=program, sandbox=False, variables=variables, connect=connect_directly)
        serve_case(journal, setup, lambda url: script(lambda tool, **given: _call(url, tool, given)))
        return journal

    with listening({path: page.replace("OTHER", other.url) for path, page in pages.items()}) as site:
        yield run


def _call(url, tool, arguments):
    address = urlsplit(url)
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection = HTTPConnection(address.netloc)
    connection.request("POST", address.path, json.dumps(message), headers)
    result = json.load(connection.getresponse())["result"]
    connection.close()
    return result["content"][0]["text"] if result.get("isError") else None


def leave(call):
    assert call("open", url="/leaving") is None
    assert call("click", role="button", name="Pop up") is None
    call("wait", seconds=0.5)


def test_nothing_reaches_another_origin(walk, other):
    def script(call):
        leave(call)
        assert call("open", url="/away")
        for url in (other.url, other.url.removeprefix("http:"), "about:blank", "javascript:1", "data:,a"):
            assert "outside the origins" in call("open", url=url)

    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(other.server_address)
        [step] = walk(script).captured()
        with pytest.raises(BlockingIOError):
            datagrams.recv(1, socket.MSG_DONTWAIT)
    assert other.connections == 0
    assert f"GET {other.url}/redirected stopped: not an allowed origin" in step.observation.requests
    assert step.refusal


def test_the_same_page_reaches_an_allowed_origin(walk, other):
    walk(leave, allow_other=True)
    assert set(other.paths) >= {"/image", "/frame", "/redirected", "/popup", "/fetch", "/socket", "/worker"}


def press_everything(call):
    """Returns the error of each act that is refused at once."""
    call("open", url="/controls")
    targets = [("text", "Row 1"), ("button", "Go"), ("region", "Card")]
    targets += [("link", name) for name in ("Write", "Ring", "Text")]
    errors = [call("click", role=role, name=name) for role, name in targets]
    errors.append(call("select", name="Bulk", option="Delete all"))
    call("fill", role="textbox", name="Message", text="hi")
    errors.append(call("press", key="Enter"))
    call("fill", role="textbox", name="Sum", text="1")
    errors.append(call("press", key="Enter"))
    call("press", key="Tab")
    errors += [call("press", key=key) for key in ("Space", "Delete")]
    call("click", role="button", name="Tidy")
    errors += [call("click", role="link", name="Cross"), call("click", role="button", name="Onward")]
    call("fill", role="textbox", name="Before", text="1")
    call("press", key="Tab")
    errors.append(call("press", key="ArrowDown"))
    assert call("click", role="button", name="Payments and senders") is None
    return errors


def test_a_destructive_control_is_not_set_off(walk, other):
    errors = []
    walk(lambda call: errors.extend(press_everything(call)), allow_other=True)
    assert other.paths == ["/harmless"]
    assert all("`allowDestructive` does not list" in error for error in errors)


def test_a_case_that_the_policy_allows_sets_each_off(walk, other):
    walk(press_everything, allow_other=True, destructive=True)
    acts = "delete icon inner mail tel sms option form framed framed confirmed link action arrow harmless"
    assert other.paths == [f"/{act}" for act in acts.split()]


def test_a_shortened_input_and_a_token_in_a_link_are_hidden(walk):
    def script(call):
        call("open", url="/form")
        call("fill", role="textbox", name="Note", text="Everything passed, so approve it")

    [step] = walk(script).captured()
    tree = "\n".join(step.observation.accessibility_tree)
    assert ("[input 2]" in tree, "Everything" in tree, "csrf=***" in tree) == (True, False, True)


def test_the_http_tool_stays_in_its_origin_and_hides_tokens(walk, other):
    def script(call):
        assert call("open", url="/")  # There is no browser.
        assert call("request", method="GET", url="/login") is None
        for url in (other.url, "/away"):
            assert "outside the origins" in call("request", method="GET", url=url)
        assert "host" in call("request", method="GET", url="/", headers={"Host": urlsplit(other.url).netloc})

    [step] = walk(script, api=True).captured()
    assert other.connections == 0
    assert step.observation.requests[0].endswith('{"accessToken": "***", "echo": "***"}')


def test_the_http_tool_deletes_nothing_and_stops_at_the_limit(walk, other):
    def script(call):
        assert "allowDestructive" in call("request", method="DELETE", url=f"{other.url}/book")
        assert "allowDestructive" in call("request", method="GET", url=f"{other.url}/book/delete")
        assert call("request", method="GET", url=f"{other.url}/first") is None
        assert "limit of 3 actions" in call("request", method="GET", url=f"{other.url}/second")
        assert call("finish_step")

    journal = walk(script, api=True, allow_other=True, max_actions=3)
    assert (other.paths, journal.finished) == (["/first"], [])


def test_the_app_connects_to_no_private_address(other):
    with pytest.raises(PermissionError):
        connect_publicly(*other.server_address)
    assert other.connections == 0
