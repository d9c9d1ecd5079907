"""A mock of an OpenAI-compatible server on loopback, for faults that a real one cannot be made to have."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """`reply` maps a request to its text, or to a dict: text, top (token: logprob), thought, or status and error.

    A dict may also say `cut` (the stream stops short), `hang` or `drop` (the connection), or give the whole `body`,
    or the one `event` of a stream.
    """

    request_queue_size = 64

    def __init__(self, reply=lambda request: "A", delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.delay, self.requests, self.keys = reply, delay, [], set()
        self.url, self.closing = f"http://127.0.0.1:{self.server_port}/v1", threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has stopped closes its connection."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        time.sleep(self.server.delay)
        said = reply if isinstance(reply := self.server.reply(request), dict) else {"text": reply}
        if said.get("hang"):
            self.server.closing.wait()
        elif said.get("drop"):
            self.close_connection = True
        elif "event" in said:
            self._send(200, "text/event-stream", f"data: {json.dumps(said['event'])}\n\n")
        elif "body" in said:
            self._send(said.get("status", 200), "application/json", json.dumps(said["body"]))
        elif "status" in said:
            self._send(said["status"], "application/json", json.dumps({"error": {"message": said["error"]}}))
        else:
            self._answer(request, said)

    def _answer(self, request, said):
        thought, room = said.get("thought", "").split(), request.get("max_tokens", 10**6)
        words = said["text"].split(" ")
        ending = "length" if len(thought) + len(words) > room else "stop"
        words = [" " * bool(i) + word for i, word in enumerate(words[: max(0, room - len(thought))])]
        top = [{"token": token, "logprob": score} for token, score in said.get("top", {}).items()]
        first = {"content": [{"token": words[0], "logprob": 0, "top_logprobs": top}]} if top and words else None
        logprobs, thinking = first if request.get("logprobs") else None, {"reasoning_content": " ".join(thought[:room])}
        if not request.get("stream"):
            choice = {"message": {"content": "".join(words), **thinking}, "logprobs": logprobs, "finish_reason": ending}
            return self._send(200, "application/json", json.dumps({"choices": [choice]}))
        choices = [{"delta": thinking, "logprobs": logprobs}, *({"delta": {"content": word}} for word in words)]
        choices += [] if said.get("cut") else [{"delta": {}, "finish_reason": ending}]
        self._send(200, "text/event-stream", "".join(f"data: {json.dumps({'choices': [c]})}\n\n" for c in choices))

    def _send(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
