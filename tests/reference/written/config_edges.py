"""One config for each way of being refused or defaulted. The configs are in config_edges.yaml."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import yaml

from control_plane import Json
from generate_config import CONFIG_HEAD, POINTS

EVERY_POINT = [*POINTS, "permit", "postBind", "multiPoint"]
REMOVED_PLUGINS = [
    "SelectorSpread",
    "EBSLimits",
    "GCEPDLimits",
    "AzureDiskLimits",
    "CinderLimits",
    "NodeLabel",
]
TEXT_HEAD = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"


def in_profile(**profile: object) -> Json:
    return CONFIG_HEAD | {"profiles": [profile]}


def enabling(point: str, plugin: str) -> Json:
    return in_profile(plugins={point: {"enabled": [{"name": plugin}]}})


def configs(table: Json) -> Iterator[tuple[str, Json]]:
    yield from table["whole"].items()
    for name, fields in table["top"].items():
        yield name, CONFIG_HEAD | fields
    for name, profile in table["profile"].items():
        yield f"profile-{name}", in_profile(**profile)
    for name, plugins in table["plugins"].items():
        yield f"plugins-{name}", in_profile(plugins=plugins)
    for name, extenders in table["extenders"].items():
        yield f"extenders-{name}", CONFIG_HEAD | {"extenders": extenders}
    for plugin, variants in table["args"].items():
        for name, args in ({"null": None, "empty": {}} | variants).items():
            yield f"{plugin}-{name}", in_profile(pluginConfig=[{"name": plugin, "args": args}])
    for point in EVERY_POINT:
        for plugin in ("DynamicResources", "Unheard"):
            yield f"{plugin}-at-{point}", enabling(point, plugin)
        yield f"all-off-at-{point}", in_profile(plugins={point: {"disabled": [{"name": "*"}]}})
    for plugin in REMOVED_PLUGINS:
        for point in ("multiPoint", "filter", "score"):
            yield f"{plugin}-at-{point}", enabling(point, plugin)
        yield f"{plugin}-args", in_profile(pluginConfig=[{"name": plugin, "args": {}}])
        yield f"{plugin}-off", in_profile(plugins={"multiPoint": {"disabled": [{"name": plugin}]}})


def in_beta_versions(table: Json) -> Iterator[tuple[str, Json]]:
    """Each beta version had its own default plugins, weights and fields."""
    for version in ("v1beta2", "v1beta3"):
        for name, config in configs(table):
            if name.startswith(
                ("plugins-", "all-off", "SelectorSpread", "NodeLabel", "dropped-")
            ) or name.endswith("-empty"):
                yield (
                    f"{version}-{name}",
                    config | {"apiVersion": f"kubescheduler.config.k8s.io/{version}"},
                )


def cases(minor: int) -> Iterator[tuple[str, Json]]:
    table = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    alone: Json = {"objects": [], "probes": []}
    for name, config in [*configs(table), *(in_beta_versions(table) if minor < 26 else ())]:
        yield name, {"config": config, **alone}
    for name, text in table["text"].items():
        yield f"text-{name}", {"config": None, "configText": TEXT_HEAD + text, **alone}
    for name, text in table["files"].items():
        yield f"file-{name}", {"config": None, "configText": text, **alone}
