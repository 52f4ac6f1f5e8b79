"""A loopback HTTP server that answers for a case's extenders as their ExtenderStubs say."""

from __future__ import annotations

import copy
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from control_plane import Api, Json

ROLES = ("filter", "prioritize", "preempt", "bind")


def nodes_reply(stub: Json, verb: str, request: Json) -> object:
    nodes = (request.get("Nodes") or {}).get("items") or []
    names = request.get("NodeNames") or [node["metadata"]["name"] for node in nodes]
    if verb == "prioritize":
        return [{"Host": n, "Score": s} for n, s in stub.get(verb, {}).items() if n in names]
    rules = stub.get("filter", {})
    failed = {n: why for n, why in rules.get("failedNodes", {}).items() if n in names}
    lost = {n: why for n, why in rules.get("failedAndUnresolvableNodes", {}).items() if n in names}
    kept = [n for n in names if n not in failed and n not in lost]
    return {
        "NodeNames": kept,
        "Nodes": {"items": [node for node in nodes if node["metadata"]["name"] in kept]},
        "FailedNodes": failed,
        "FailedAndUnresolvableNodes": lost,
        "Error": rules.get("error", ""),
    }


def preempt_reply(rules: Json, request: Json) -> Json | None:
    """The candidates less the dropped nodes. The reply has no field for an error: that is None."""
    if rules.get("error"):
        return None
    candidates = request.get("NodeNameToMetaVictims") or {
        node: victims | {"Pods": [{"UID": pod["metadata"]["uid"]} for pod in victims["Pods"]]}
        for node, victims in (request.get("NodeNameToVictims") or {}).items()
    }
    dropped = rules.get("dropNodes", [])
    return {"NodeNameToMetaVictims": {n: v for n, v in candidates.items() if n not in dropped}}


def bind_reply(rules: Json, request: Json, api: Api) -> Json:
    if not rules.get("error"):
        metadata = {"name": request["PodName"], "namespace": request["PodNamespace"]}
        binding = {"metadata": metadata, "target": {"kind": "Node", "name": request["Node"]}}
        own = Api(api.port, api.token)  # A connection serves one thread.
        own.text("POST", api.path({"kind": "Pod", "metadata": metadata}) + "/binding", binding)
        own.connection.close()
    return {"Error": rules.get("error", "")}


def addressed(config: Json | None) -> list[Json]:
    """The extenders that have a URL, in a config that may be malformed on purpose."""
    listed = (config or {}).get("extenders") or []
    return [e for e in listed if isinstance(e, dict) and isinstance(e.get("urlPrefix"), str)]


class StandIn:
    """While entered, `config` is the case's config with every extender URL pointing here."""

    def __init__(self, case: Json, api: Api) -> None:
        self.api = api
        self.config: Json | None = copy.deepcopy(case["config"])
        self.extenders: list[Json] = addressed(case["config"])
        self.is_called = bool(case.get("probes")) or "events" in case
        self.stubs = {o["urlPrefix"]: o for o in case["objects"] if o["kind"] == "ExtenderStub"}

    def __enter__(self) -> Self:
        reply_to = self.reply

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = reply_to(self.path, request)
                self.send_response(500 if reply is None else 200)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_: object) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        for index, extender in enumerate(addressed(self.config)):
            extender["urlPrefix"] = self.url(index)
            if self.is_called:
                extender.pop("enableHTTPS", None)
                extender.pop("tlsConfig", None)
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()

    def url(self, index: int) -> str:
        return f"http://127.0.0.1:{self.server.server_port}/{index}"

    def reply(self, path: str, request: Json) -> object:
        _, index, verb = path.split("/", 2)
        extender = self.extenders[int(index)]
        stub = self.stubs.get(extender["urlPrefix"], {})
        role = next(role for role in ROLES if extender.get(f"{role}Verb") == verb)
        if role == "preempt":
            return preempt_reply(stub.get(role, {}), request)
        if role == "bind":
            return bind_reply(stub.get(role, {}), request, self.api)
        return nodes_reply(stub, role, request)

    def with_own_urls(self, answer: Json) -> Json:
        """`answer` with the config's URLs where its messages name the stand-in."""
        text = json.dumps(answer)
        for index, extender in reversed(list(enumerate(self.extenders))):
            text = text.replace(self.url(index), extender["urlPrefix"])
        restored: Json = json.loads(text)
        return restored
