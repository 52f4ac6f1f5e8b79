#!/usr/bin/env python3
"""Check `schedlab triage --live` and `kubectl schedlab triage` against a real API server.

The cluster is on loopback and has one Pending pod. Each run sees a kubeconfig that names only
that server, and a PATH that holds only kubectl and the plugin's link.
"""

from __future__ import annotations

import argparse
import json
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from control_plane import RELEASES, ControlPlane, Json, kubectl, running
from record_forms import create_short_of_cpu, wait_until

WORKLOAD = "Deployment/shop/web"
FORBIDDEN = ("persistentvolumes", "csinodes")
# Each is a user, and the context that has its token. The audit log holds only their requests.
ADMIN, LIMITED = "operator", "limited"
USERS = {ADMIN: "system:masters", LIMITED: "readers"}
RBAC = "/apis/rbac.authorization.k8s.io/v1"
INPUT_REFUSED = 2

Run = subprocess.CompletedProcess[str]


class AuditedPlane(ControlPlane):
    """A control plane with RBAC, `USERS`, and an audit log of all that they ask."""

    def start(self) -> None:
        # A second --authorization-mode would add to AlwaysAllow, so the first has to be replaced.
        def with_rbac(command: list[str], *rest: Any, **options: Any) -> Any:
            command = [word.replace("=AlwaysAllow", "=RBAC") for word in command]
            return running(command, *rest, **options)

        with mock.patch("control_plane.running", with_rbac):
            super().start()

    def api_server_flags(self) -> list[str]:
        self.tokens = {user: secrets.token_hex(16) for user in USERS}
        with (self.dir / "tokens").open("a") as file:
            file.writelines(f"{self.tokens[u]},{u},{u},{group}\n" for u, group in USERS.items())
        policy = {
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "rules": [{"level": "Metadata", "users": list(USERS)}],
        }
        (self.dir / "policy.json").write_text(json.dumps(policy))
        return [
            *super().api_server_flags(),
            f"--audit-policy-file={self.dir}/policy.json",
            f"--audit-log-path={self.dir}/audit.log",
        ]

    def requests(self) -> list[Json]:
        """Every request so far. The server logs each on arrival, before it answers."""
        *lines, _unfinished = (self.dir / "audit.log").read_text().split("\n")
        return [entry for entry in map(json.loads, lines) if entry["stage"] == "RequestReceived"]


def grant_reading(plane: AuditedPlane) -> None:
    """Let the limited user read every kind that the server has, but for `FORBIDDEN`."""
    groups = plane.api.get("/apis")["groups"]
    roots = {g["name"]: f"/apis/{g['preferredVersion']['groupVersion']}" for g in groups}
    rules = []
    for group, root in (roots | {"": "/api/v1"}).items():
        names = [r["name"] for r in plane.api.get(root)["resources"] if r["name"] not in FORBIDDEN]
        rules.append({"apiGroups": [group], "resources": names, "verbs": ["get", "list"]})
    named = {"metadata": {"name": LIMITED}}
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": LIMITED},
        "subjects": [{"kind": "User", "name": LIMITED}],
    }
    plane.api.text("POST", f"{RBAC}/clusterroles", named | {"rules": rules})
    plane.api.text("POST", f"{RBAC}/clusterrolebindings", named | binding)


class Terminal:
    """Someone's home folder, PATH and kubeconfig. The current context is the admin's."""

    def __init__(self, home: Path, plane: AuditedPlane, schedlab: Path) -> None:
        programs = home / "bin"
        programs.mkdir()
        (programs / "kubectl").symlink_to(kubectl(plane.release))
        (programs / "kubectl-schedlab").symlink_to(schedlab)
        server = {"server": f"https://127.0.0.1:{plane.api.port}", "insecure-skip-tls-verify": True}
        for user in USERS:
            config = {
                "clusters": [{"name": "loopback", "cluster": server}],
                "users": [{"name": u, "user": {"token": plane.tokens[u]}} for u in USERS],
                "contexts": [
                    {"name": u, "context": {"cluster": "loopback", "user": u}} for u in USERS
                ],
                "current-context": user,
            }
            (home / user).write_text(json.dumps(config))
        self.home = home

    def run(self, *command: str, current_context: str = ADMIN) -> Run:
        env = {
            "HOME": str(self.home),
            "PATH": str(self.home / "bin"),
            "KUBECONFIG": str(self.home / current_context),
        }
        return subprocess.run(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            timeout=180,
        )


def faults_of_answer(run: Run, user: str, requests: list[Json]) -> Iterator[str]:
    if run.returncode:
        yield f"exited with {run.returncode}"
    # Text for people may write the workload without its kind, or with the kind apart.
    if WORKLOAD.removeprefix("Deployment/") not in run.stdout:
        yield f"the answer does not name {WORKLOAD}"
    if "cpu" not in run.stdout.lower():
        yield "the answer does not say that cpu is short"
    for kind in FORBIDDEN:
        if (kind in run.stderr.lower()) != (user == LIMITED):
            yield f"stderr {'does not name' if user == LIMITED else 'names'} {kind}"
    if (users := {request["user"]["username"] for request in requests}) != {user}:
        yield f"the server saw the users {sorted(users)}, not {user}"
    for request in requests:
        if request["verb"] not in ("get", "list"):
            yield f"the server saw {request['verb']} {request['requestURI']}"


def faults_with_server_down(run: Run) -> Iterator[str]:
    if run.returncode != INPUT_REFUSED:
        yield f"exited with {run.returncode}, not {INPUT_REFUSED}"
    if not any(error in run.stderr for error in ("was refused", "connection refused")):
        yield "stderr does not have kubectl's error"


def report(name: str, run: Run, faults: list[str]) -> bool:
    print(f"{'FAIL' if faults else 'ok  '} {name}", flush=True)
    for fault in faults:
        print(f"     {fault}")
    if faults:
        print(f"--- stdout\n{run.stdout[:2000]}\n--- stderr\n{run.stderr[:2000]}")
    return not faults


def checks(home: Path, schedlab: Path, release: str) -> Iterator[bool]:
    live = (str(schedlab), "triage", "--live")
    plugin = (str(home / "bin/kubectl"), "schedlab", "triage")
    other_context = ("--context", LIMITED)
    with AuditedPlane(release) as plane:
        create_short_of_cpu(plane, {})
        grant_reading(plane)
        terminal = Terminal(home, plane, schedlab)
        list_pods = (plugin[0], *other_context, "get", "pods")
        wait_until("the role", lambda: terminal.run(*list_pods).returncode == 0)
        for name, command, context, user in (
            ("--live as an admin", live, ADMIN, ADMIN),
            ("--live with forbidden kinds", live, LIMITED, LIMITED),
            ("--live --context", live + other_context, ADMIN, LIMITED),
            ("as a plugin", plugin, ADMIN, ADMIN),
            ("as a plugin, with --context", plugin + other_context, ADMIN, LIMITED),
        ):
            earlier = len(plane.requests())
            run = terminal.run(*command, current_context=context)
            yield report(name, run, list(faults_of_answer(run, user, plane.requests()[earlier:])))
    run = terminal.run(*live)
    yield report("--live with the server down", run, list(faults_with_server_down(run)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schedlab", type=Path, help="the command to check")
    parser.add_argument("--release", choices=RELEASES, default="1.34")
    args = parser.parse_args()
    if not args.schedlab.is_file():
        parser.error(f"{args.schedlab} is not a file")
    with tempfile.TemporaryDirectory() as home:
        passed = list(checks(Path(home), args.schedlab.resolve(), args.release))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
