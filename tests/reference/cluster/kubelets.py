"""A stand-in for the kubelets: it renews leases, starts pods at once and stops them on time."""

from __future__ import annotations

import copy
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime

from cluster.mirror import Mirror
from cluster.objects import (
    condition,
    holds,
    is_active,
    is_terminating,
    name_of,
    node_of,
    timestamp,
    uid_of,
)
from control_plane import Api, Json

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
RENEW_SECONDS = 1


def registered(node: Json) -> Json:
    """The node as its kubelet would report it: Ready, unless the case says otherwise."""
    node = copy.deepcopy(node)
    conditions = node.setdefault("status", {}).setdefault("conditions", [])
    if not condition(node, "Ready"):
        conditions.append({"type": "Ready", "status": "True"})
    for one in conditions:
        one.update(lastHeartbeatTime=timestamp(), lastTransitionTime=timestamp())
    return node


class Kubelets:
    def __init__(self, api: Api, mirror: Mirror) -> None:
        self.mirror = mirror
        # The nodes whose kubelet has stopped.
        self.stopped: set[str] = set()
        # The UIDs of pods whose status the case has set, and which keep it.
        self.pinned: set[str] = set()
        # Held while pods are tended, so that the recorder can set a status undisturbed.
        self.lock = threading.Lock()
        self.exit_times: dict[str, float] = {}
        self.written_versions: dict[str, str] = {}
        self.closed = False
        for loop in (self.renew_leases, self.tend_pods):
            threading.Thread(target=loop, args=(Api(api.port, api.token),), daemon=True).start()

    def close(self) -> None:
        self.closed = True

    def reset(self) -> None:
        with self.lock:
            for record in (self.stopped, self.pinned, self.exit_times, self.written_versions):
                record.clear()

    def working_nodes(self) -> set[str]:
        return {name_of(n) for n in self.mirror.all("Node") if holds(n, "Ready")} - self.stopped

    def has_work(self, pod: Json) -> bool:
        """Whether a working kubelet would still do something about this pod."""
        unready = is_active(pod) and not holds(pod, "Ready")
        return is_terminating(pod) or (unready and uid_of(pod) not in self.pinned)

    def renew_leases(self, api: Api) -> None:
        with suppress(OSError):  # The server has stopped.
            while not self.closed:
                spec = {"renewTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
                for name in {name_of(node) for node in self.mirror.all("Node")} - self.stopped:
                    if api.send("PATCH", f"{LEASES}/{name}", {"spec": spec})[0] == 404:
                        api.send("POST", LEASES, {"metadata": {"name": name}, "spec": spec})
                time.sleep(RENEW_SECONDS)

    def tend_pods(self, api: Api) -> None:
        with suppress(OSError):
            while not self.closed:
                version, working = self.mirror.version, self.working_nodes()
                with self.lock:
                    for pod in self.mirror.all("Pod"):
                        if node_of(pod) in working and self.has_work(pod):
                            (self.stop if is_terminating(pod) else self.start)(api, pod)
                    waits = [at - time.time() for at in self.exit_times.values()]
                self.mirror.wait_for_change(version, min([1, *(w for w in waits if w > -0.01)]))

    def write_status(self, api: Api, pod: Json, status: Json) -> None:
        """A write to a pod that has changed meanwhile fails, and the change brings another."""
        version = pod["metadata"]["resourceVersion"]
        if self.written_versions.get(uid_of(pod)) != version:
            self.written_versions[uid_of(pod)] = version
            body = {"metadata": {"resourceVersion": version}, "status": status}
            api.send("PATCH", api.path(pod) + "/status", body)

    def start(self, api: Api, pod: Json) -> None:
        ready = {"type": "Ready", "status": "True", "lastTransitionTime": timestamp()}
        others = [c for c in pod["status"].get("conditions", []) if c["type"] != "Ready"]
        started = pod["status"].get("startTime", timestamp())
        status = {"phase": "Running", "startTime": started, "conditions": [*others, ready]}
        self.write_status(api, pod, status)

    def stop(self, api: Api, pod: Json) -> None:
        grace = pod["metadata"].get("deletionGracePeriodSeconds", 0)
        if self.exit_times.setdefault(uid_of(pod), time.time() + grace) > time.time():
            return
        # Only a pod with a finalizer, a Job's, stays long enough for its last phase to matter.
        if pod["metadata"].get("finalizers") and pod["status"]["phase"] != "Failed":
            self.write_status(api, pod, {"phase": "Failed"})
        elif grace:
            options = {"gracePeriodSeconds": 0, "preconditions": {"uid": uid_of(pod)}}
            api.send("DELETE", api.path(pod), options)
