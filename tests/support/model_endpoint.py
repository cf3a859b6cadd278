"""A model endpoint on loopback that follows a script. It speaks OpenAI's Responses and Anthropic's Messages.

Each turn is `{"tool": NAME, "input": {...}}`. After the last it gives the answer: by default a clean one, for
the brief that it finds in the request. A turn with `server` calls a tool of that MCP server, and
`{"say": TEXT}` ends a program that has no answer to give.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.reviewer import clean_answer

KEY = "not-a-real-model-key"


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, turns, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.turns, self.answer = list(turns), answer or {}
        self.requests = []

    @property
    def environment(self):
        """Points both built-in reviewers here. Closeout itself turns off their other traffic."""
        url = f"http://127.0.0.1:{self.server_port}"
        return {
            "CLOSEOUT_OPENAI_BASE_URL": f"{url}/v1",
            "CLOSEOUT_OPENAI_API_KEY": KEY,
            "CLOSEOUT_ANTHROPIC_BASE_URL": url,
            "CLOSEOUT_ANTHROPIC_API_KEY": KEY,
        }


@contextmanager
def scripted_model(turns=(), answer=None):
    """`answer` has keys that replace those of a clean answer."""
    with ScriptedModel(turns, answer) as model:
        thread = threading.Thread(target=model.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield model
        finally:
            model.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append({"path": self.path, "body": None})
        self.send_error(404)

    def do_POST(self):
        model, path = self.server, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append({"path": path, "body": body})
        speak = {"/v1/responses": _responses, "/v1/messages": _messages}.get(path)
        if speak is None:
            self.send_error(404)
            return
        turn = model.turns.pop(0) if model.turns else {"answer": clean_answer(_brief(body)) | model.answer}
        turn = turn(_brief(body)) if callable(turn) else turn
        events = speak(turn, body, f"call_{len(model.requests)}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())

    def log_message(self, *_):
        pass


def texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts(part)


def _brief(body):
    start = '{\n  "version": 1,'
    text = next((text for text in texts(body) if start in text), None)
    if text is None:
        return {"evidence": [], "criteria": []}
    return json.JSONDecoder().raw_decode(text, text.index(start))[0]


def _responses(turn, body, id):
    if "answer" in turn or "say" in turn:
        content = [{"type": "output_text", "text": turn.get("say") or json.dumps(turn["answer"])}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{id}", "content": content}
    elif isinstance(turn["input"], str):
        item = {"type": "custom_tool_call", "call_id": id, "name": turn["tool"], "input": turn["input"]}
    else:
        arguments = json.dumps(turn["input"])
        item = {"type": "function_call", "call_id": id, "name": turn["tool"], "arguments": arguments}
        item |= {"namespace": f"mcp__{turn['server']}"} if "server" in turn else {}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id, "usage": usage}}


def _messages(turn, body, id):
    if "answer" in turn:
        turn = {"tool": "StructuredOutput", "input": turn["answer"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": body["model"]}
    if "say" in turn:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["say"]}
    else:
        name = f"mcp__{turn['server']}__{turn['tool']}" if "server" in turn else turn["tool"]
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn" if "say" in turn else "tool_use"},
        "usage": usage,
    }
    yield {"type": "message_stop"}
