"""Records what the scheduler makes of a config alone."""

from __future__ import annotations

import yaml

from control_plane import ControlPlane, Json, Refused
from extender_stand_in import StandIn
from scheduler_log import started


def record_config(plane: ControlPlane, case: Json) -> Json:
    """The plugin lists after expansion and the defaulted arguments, or the refusal."""
    with (
        StandIn(case, plane.api) as extenders,
        plane.scheduler(case.get("configText", extenders.config), verbosity=2) as log,
    ):
        try:
            lines = started(log)
        except Refused as refusal:
            return {"error": str(refusal)}
    completed = next(yaml.safe_load(line["config"]) for line in lines if "config" in line)
    expansions = [line["Plugins"] for line in lines if "Plugins" in line]
    profiles = []
    for index, profile in enumerate(completed["profiles"]):
        args = {entry["name"]: entry["args"] for entry in profile.get("pluginConfig", [])}
        profiles.append({"schedulerName": profile["schedulerName"], "args": args})
        merged = profile["plugins"].get("multiPoint", {}).get("enabled", [])
        profiles[-1]["multiPoint"] = [plugin["name"] for plugin in merged]
        if expansions:  # Logged from 1.30 on.
            profiles[-1]["plugins"] = {
                point[0].lower() + point[1:]: [
                    {"name": p["Name"], **({"weight": p["Weight"]} if point == "Score" else {})}
                    for p in plugins["Enabled"] or []
                ]
                for point, plugins in expansions[index].items()
                if point != "MultiPoint"
            }
    return {"profiles": profiles}
