"""A small web shop to walk: `python bookshop.py PORT`. A file `BROKEN` in its folder breaks the total."""

import json
import os
import sys
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SESSION = "c00k1e-0f-th3-m3mb3r"
PAGE = """<!doctype html><title>Bookshop</title><link rel=icon href="data:,"><h1>Bookshop</h1>
<p>{greeting}</p>
<p>Dune, 12 EUR <button onclick="add()">Add to cart</button></p>
<p><label>Note <input></label></p>
<p role=status>The cart is empty</p>
<script>
async function add() {{
  const cart = await (await fetch("/cart", {{method: "POST"}})).json();
  console.log("added");
  document.querySelector("[role=status]").textContent = `Total: ${{cart.total}} EUR`;
}}
</script>"""


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        session = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        is_member = session and session.value == SESSION
        greeting = f"Welcome back, member. Your session is {SESSION}" if is_member else "Welcome, guest"
        self.answer("text/html", PAGE.format(greeting=greeting))

    def do_POST(self):
        self.answer("application/json", json.dumps({"total": 0 if Path("BROKEN").exists() else 12}))

    def answer(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    print("variables:", *sorted(os.environ), flush=True)
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
