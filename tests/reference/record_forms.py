#!/usr/bin/env python3
"""Record what people paste: kubectl's describe output and tables, scheduler logs, and dumps.

Each is stored in forms/ as the real program printed it, with one exception: the scheduler signs
its events with the machine's host name. That reads `control-plane` in the dumps, and the log
entries that quote such an event are left out.
"""

from __future__ import annotations

import argparse
import getpass
import gzip
import io
import json
import re
import socket
import ssl
import subprocess
import tarfile
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import yaml

from control_plane import RELEASES, ControlPlane, Json, Refused, kubectl, running
from describe_cases import (
    NAMESPACES,
    SINCE,
    Case,
    describe_cases,
    registered,
    scored_cluster,
    short_of_cpu,
)
from record_probes import loaded
from scheduler_log import ATTEMPT, BOUND, scheduled_condition
from written.build import with_status

FORMS = Path(__file__).parent / "forms"
RECORDED_RELEASES = {
    "describe": ("1.25", "1.30", "1.34"),
    "scores": ("1.25", "1.34"),
    "cluster-info": ("1.34",),
}
TABLES = (
    "get nodes",
    "get nodes --show-labels",
    "get nodes -o wide",
    "get nodes -L topology.kubernetes.io/zone",
    "get pods -A -o wide",
    "get pods -A -o wide --show-labels",
    "get events -A",
)
SIGNATURE = f"default-scheduler-{socket.gethostname()}".encode()
OWNERS = ("Deployment", "ReplicaSet")
LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
# Real containers log anything: here JSON, a document marker, and a byte that is not UTF-8.
CONTAINER_LOG = b'starting\n{"level":"info","kind":"request"}\n---\ncaf\xe9 opened\n{\n'


def run_kubectl(plane: ControlPlane, *arguments: str) -> bytes:
    command = [str(kubectl(plane.release)), f"--kubeconfig={plane.dir}/kubeconfig", *arguments]
    env = {"HOME": str(plane.dir), "TZ": "UTC"}
    done = subprocess.run(command, env=env, capture_output=True, check=False, timeout=60)
    if done.returncode:
        raise Refused(f"kubectl {' '.join(arguments)}: {done.stderr.decode()}")
    return done.stdout


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.1)


def with_hex_decoded(text: bytes) -> bytes:
    """`text`, and then the bytes of its hex dumps, as which the log shows protobuf bodies."""
    rows = re.findall(rb"\b[0-9a-f]{8}  ([0-9a-f ]{49})", text)
    return text + bytes.fromhex(b"".join(rows).decode())


def store(name: str, content: bytes) -> None:
    """Write a compressed recording, unless it says something about the machine."""
    readable = with_hex_decoded(content)
    for private in (socket.gethostname(), getpass.getuser(), Path.home(), tempfile.gettempdir()):
        if re.search(rb"(?<!\w)%b(?!\w)" % re.escape(str(private).encode()), readable):
            raise Refused(f"{name} would contain {private}")
    (FORMS / name).write_bytes(gzip.compress(content, mtime=0))
    print(f"wrote {name}", flush=True)


def events_of(plane: ControlPlane, pod: Json) -> list[str]:
    selector = f"involvedObject.name={pod['metadata']['name']}"
    events = plane.api.get(f"/api/v1/events?fieldSelector={selector}")["items"]
    return [event["message"] for event in events]


def await_verdict(plane: ControlPlane, pod: Json) -> str | None:
    """The pod's FailedScheduling message once it is also in an event. None if placed or gated."""

    def verdict() -> Json:
        return scheduled_condition(plane.api.get(plane.api.path(pod))["status"]) or {}

    def reported() -> bool:
        now, events = verdict(), events_of(plane, pod)
        if now.get("status") == "True":
            return bool(events)
        return now.get("reason") == "SchedulingGated" or now.get("message") in events

    wait_until("an event for the pod", reported)
    time.sleep(0.3)  # Preemption deletes its victims after the event.
    final = verdict()
    return final["message"] if final.get("reason") == "Unschedulable" else None


def announce(plane: ControlPlane, name: str) -> None:
    """Give a node the lease and the event that its kubelet would."""
    lease = {"holderIdentity": name, "renewTime": SINCE.replace("Z", ".000000Z")}
    plane.api.text("POST", LEASES, {"metadata": {"name": name}, "spec": lease})
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    event = {
        "metadata": {"name": f"{name}.starting"},
        "involvedObject": {"kind": "Node", "name": name, "uid": name},
        "source": {"component": "kubelet", "host": name},
        "type": "Normal",
        "reason": "Starting",
        "message": "Starting kubelet.",
    }
    seen = {"firstTimestamp": now, "lastTimestamp": now, "count": 1}
    plane.api.text("POST", "/api/v1/namespaces/default/events", event | seen)


def clear(plane: ControlPlane) -> None:
    plane.api.clear()
    plane.api.text("DELETE", LEASES)
    for namespace in plane.api.get("/api/v1/namespaces")["items"]:
        plane.api.text("DELETE", f"/api/v1/namespaces/{namespace['metadata']['name']}/events")


def has_kubelet(obj: Json) -> bool:
    return obj["kind"] == "Node" and "conditions" in obj["status"]


def describe(plane: ControlPlane, case: Case) -> Json:
    clear(plane)
    nodes = [obj for obj in case.objects if has_kubelet(obj)]
    others = [obj for obj in case.objects if not has_kubelet(obj)]
    nodes = [registered(obj, index, plane.release) for index, obj in enumerate(nodes)]
    with loaded(plane, NAMESPACES + nodes + others, None):
        for obj in nodes:
            announce(plane, obj["metadata"]["name"])
        plane.api.create(case.pod)
        message = await_verdict(plane, case.pod)

    def output(command: str) -> str:
        return run_kubectl(plane, *command.split()).decode()

    meta = case.pod["metadata"]
    pod = output(f"describe pod -n {meta['namespace']} {meta['name']}")
    if message and message.strip() not in pod:
        raise Refused(f"{case.name}: describe does not show {message}")
    tables = [*TABLES, *(["events -A"] if plane.minor >= 26 else [])]
    return {
        "id": f"describe-{plane.release}-{case.name}",
        "release": plane.release,
        "nodes": output("describe nodes"),
        "pod": pod,
        "message": message,
        "hidden": list(case.hidden),
        "tables": {command: output(command) for command in tables},
    }


def record_describe(plane: ControlPlane) -> None:
    cases = [describe(plane, case) for case in describe_cases(plane.minor)]
    lines = "".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    store(f"{plane.release}-describe.jsonl.gz", lines.encode())


def scheduler_log(plane: ControlPlane, log_format: str) -> bytes:
    """The log from the first pod's attempt to the last pod's binding."""
    objects, pods = scored_cluster()
    clear(plane)
    plane.api.create_all(objects)
    config, log = plane.dir / "scores.json", plane.dir / "scores.log"
    config.write_text(json.dumps(plane.connected(None)))
    command = [str(plane.bin / "kube-scheduler"), f"--config={config}", "--secure-port=0", "-v=10"]

    def await_lines(text: str, count: int) -> None:
        wait_until(text, lambda: log.read_bytes().count(text.encode()) >= count)

    with log.open("wb") as file, running([*command, f"--logging-format={log_format}"], file):
        await_lines("Add event for node", sum(obj["kind"] == "Node" for obj in objects))
        await_lines("Add event for scheduled pod", sum(obj["kind"] == "Pod" for obj in objects))
        time.sleep(0.5)
        for placed, pod in enumerate(pods, start=1):
            plane.api.create(pod)
            await_lines(BOUND, placed)
            time.sleep(0.3)
    entries = re.split(rb"(?m)^(?=[IWE]\d{4} |\{)", log.read_bytes())
    first = min(n for n, entry in enumerate(entries) if ATTEMPT.encode() in entry)
    last = max(n for n, entry in enumerate(entries) if BOUND.encode() in entry)
    return b"".join(e for e in entries[first : last + 1] if SIGNATURE not in with_hex_decoded(e))


def record_scores(plane: ControlPlane) -> None:
    store(f"{plane.release}-scores.log.gz", scheduler_log(plane, "text"))
    store(f"{plane.release}-scores.json.log.gz", scheduler_log(plane, "json"))
    objects, pods = scored_cluster()
    unshared = json.loads(json.dumps(objects + pods))  # Shared parts would become YAML aliases.
    (FORMS / "scores.yaml").write_text(yaml.safe_dump_all(unshared, sort_keys=False))


class ContainerLogs(BaseHTTPRequestHandler):
    """The one request that `cluster-info dump` has the API server make of a kubelet."""

    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTAINER_LOG)))
        self.end_headers()
        self.wfile.write(CONTAINER_LOG)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def kubelet_port(plane: ControlPlane) -> Iterator[int]:
    """A stand-in kubelet on loopback, which borrows the API server's certificate."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.dir / "certs/apiserver.crt", plane.dir / "certs/apiserver.key")
    with HTTPServer(("127.0.0.1", 0), ContainerLogs) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def create_short_of_cpu(plane: ControlPlane, node_status: Json) -> None:
    """Set up the cluster of `short_of_cpu`, as far as its pod's FailedScheduling event."""
    case = short_of_cpu()
    objects = [
        with_status(obj, **node_status) if obj["kind"] == "Node" else obj
        for obj in case.objects
        if obj["kind"] not in OWNERS
    ]
    with loaded(plane, objects, None):
        for obj in [*(obj for obj in case.objects if obj["kind"] in OWNERS), case.pod]:
            plane.api.create(obj)
        message = await_verdict(plane, case.pod)
    if "2 Insufficient cpu" not in (message or ""):
        raise Refused(f"the pod is not Pending for lack of cpu: {message}")


def without_host_name(dump: bytes) -> bytes:
    return dump.replace(SIGNATURE, b"default-scheduler-control-plane")


def tarred(folder: Path) -> bytes:
    """The folder as a tar file with no owners and no times."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in [folder, *sorted(folder.rglob("*"))]:
            entry = tarfile.TarInfo(str(path.relative_to(folder.parent)))
            content = b"" if path.is_dir() else without_host_name(path.read_bytes())
            if path.is_dir():
                entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()


def record_cluster_info(plane: ControlPlane) -> None:
    clear(plane)
    dump, folder = ("cluster-info", "dump", "--all-namespaces"), plane.dir / "cluster-info"
    with kubelet_port(plane) as port:
        # The API server fetches logs from a node's address, so the stand-in's is the only one.
        on_loopback = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
        }
        create_short_of_cpu(plane, on_loopback)
        run_kubectl(plane, *dump, f"--output-directory={folder}")
        store("cluster-info.tgz", tarred(folder))
        store("cluster-info.txt.gz", without_host_name(run_kubectl(plane, *dump)))


RECORDERS = {
    "describe": record_describe,
    "scores": record_scores,
    "cluster-info": record_cluster_info,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=RECORDERS, action="append", help="record just this form")
    parser.add_argument("--release", choices=RELEASES, help="record just this release")
    args = parser.parse_args()
    FORMS.mkdir(exist_ok=True)
    for release in [args.release] if args.release else RELEASES:
        forms = [form for form in args.only or RECORDERS if release in RECORDED_RELEASES[form]]
        if forms:
            with ControlPlane(release) as plane:
                for form in forms:
                    RECORDERS[form](plane)


if __name__ == "__main__":
    main()
