"""What the scheduler's log says about its attempts."""

from __future__ import annotations

from control_plane import Json, Log

ATTEMPT = "Attempting to schedule pod"
NO_NODES = "Unable to schedule pod; no nodes are registered to the cluster; waiting"
BOUND = "Successfully bound pod to node"
NO_FIT = "Unable to schedule pod; no fit; waiting"
ERROR = "Error scheduling pod; retrying"
# With no volume controller the bind never ends, so the attempt is over here.
WAITS_FOR_VOLUMES = "BindPodVolumes"
ENDINGS = (BOUND, NO_FIT, NO_NODES, ERROR, WAITS_FOR_VOLUMES)


def started(log: Log) -> list[Json]:
    return log.until(lambda line: line["msg"].startswith("Starting Kubernetes Scheduler"))


def about(line: Json, pod: Json, *messages: str) -> bool:
    subject = line.get("pod")
    named = isinstance(subject, dict) and subject.get("name") == pod["metadata"]["name"]
    return named and line["msg"] in messages


def outcome(lines: list[Json], pod: Json) -> Json:
    """The answer in the lines of one attempt. The log has no message where there are no nodes."""
    scores: Json = {}
    for line in lines:
        if about(line, pod, "Plugin scored node for pod"):
            plugins = scores.setdefault(line["node"], {}).setdefault("plugins", {})
            plugins[line["plugin"]] = plugins.get(line["plugin"], 0) + line["score"]
        elif about(line, pod, "Calculated node's final score for pod"):
            scores.setdefault(line["node"], {})["total"] = line["score"]
    last = lines[-1]
    if last["msg"] == BOUND:
        counts = {key: last[key] for key in ("node", "evaluatedNodes", "feasibleNodes")}
        return {**counts, "scores": scores}
    if last["msg"] == WAITS_FOR_VOLUMES:
        return {"node": last["node"]["name"], "scores": scores}
    return {"node": None, "message": last.get("err")}


def scheduled_condition(status: Json) -> Json | None:
    for condition in status.get("conditions", []):
        if condition["type"] == "PodScheduled":
            return {
                key: condition[key] for key in ("status", "reason", "message") if key in condition
            }
    return None
