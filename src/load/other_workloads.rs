//! Kinds whose controllers are not simulated, but whose manifests say what pods they want. Each
//! becomes built-in workloads that it owns. One from a cluster becomes nothing, since what it made
//! is in the dump.

use serde_json::json;

use crate::api::{Kind, Object};
use crate::base::{Code, Diagnostic, Problem};
use crate::yaml::Value;

/// Where a kind keeps its templates and counts.
struct Layout {
    kind: &'static str,
    group: &'static str,
    /// A list or map with one entry for each role. The paths below start at an entry, or else at
    /// the top of the object.
    roles: Option<&'static str>,
    /// The first that is there.
    template: &'static [&'static str],
    /// The count of pods is their product. One that is not there is 1.
    counts: &'static [&'static str],
    /// It is put after the name, unless the role has a name of its own.
    suffix: &'static str,
    plays_as: Kind,
}

const fn training_job(kind: &'static str, roles: &'static str) -> Layout {
    Layout {
        kind,
        group: "kubeflow.org",
        roles: Some(roles),
        template: &["template"],
        counts: &["replicas"],
        suffix: "",
        plays_as: Kind::Job,
    }
}

const LEADER_TEMPLATE: &str = "spec.leaderWorkerTemplate.leaderTemplate";
const WORKER_TEMPLATE: &str = "spec.leaderWorkerTemplate.workerTemplate";
/// It counts the leader too.
const GROUP_SIZE: &str = "spec.leaderWorkerTemplate.size";
const LEADERS: Layout = Layout {
    kind: "LeaderWorkerSet",
    group: "leaderworkerset.x-k8s.io",
    roles: None,
    template: &[LEADER_TEMPLATE, WORKER_TEMPLATE],
    counts: &["spec.replicas"],
    suffix: "leader",
    plays_as: Kind::Deployment,
};

const LAYOUTS: &[Layout] = &[
    Layout {
        kind: "CronJob",
        group: "batch",
        roles: None,
        template: &["spec.jobTemplate.spec.template"],
        counts: &["spec.jobTemplate.spec.parallelism"],
        suffix: "run",
        plays_as: Kind::Job,
    },
    Layout {
        kind: "Rollout",
        group: "argoproj.io",
        roles: None,
        template: &["spec.template"],
        counts: &["spec.replicas"],
        suffix: "",
        plays_as: Kind::Deployment,
    },
    Layout {
        kind: "JobSet",
        group: "jobset.x-k8s.io",
        roles: Some("spec.replicatedJobs"),
        template: &["template.spec.template"],
        counts: &["replicas", "template.spec.parallelism"],
        suffix: "",
        plays_as: Kind::Job,
    },
    LEADERS,
    Layout {
        template: &[WORKER_TEMPLATE],
        counts: &["spec.replicas", GROUP_SIZE],
        suffix: "worker",
        ..LEADERS
    },
    training_job("PyTorchJob", "spec.pytorchReplicaSpecs"),
    training_job("TFJob", "spec.tfReplicaSpecs"),
    training_job("MPIJob", "spec.mpiReplicaSpecs"),
    training_job("XGBoostJob", "spec.xgbReplicaSpecs"),
    training_job("PaddleJob", "spec.paddleReplicaSpecs"),
    training_job("JAXJob", "spec.jaxReplicaSpecs"),
];

type Workloads = Vec<(Kind, Value<'static>)>;

fn text_at<'a>(document: &'a Value, path: &str) -> &'a str {
    document.at(path).and_then(Value::text).unwrap_or_default()
}

/// Empty for a document that has no pod template, or that comes from a cluster.
pub(crate) fn workloads_of(document: &Value) -> Workloads {
    let (kind, version) = (text_at(document, "kind"), text_at(document, "apiVersion"));
    if document.at("metadata.uid").is_some()
        || kind == "PodTemplate"
        || !has_pod_template(document) && kind != "Rollout"
    {
        return Vec::new();
    }
    let is_it = |it: &&Layout| {
        it.kind == kind && (version.is_empty() || version.split('/').next() == Some(it.group))
    };
    let layouts = LAYOUTS.iter().filter(is_it);
    let workloads: Workloads = layouts
        .flat_map(|layout| layout.workloads(document))
        .collect();
    if workloads.is_empty() {
        not_played(document)
    } else {
        workloads
    }
}

/// A Job that makes no pods, and says why in the result.
pub(super) fn not_played(document: &Value) -> Workloads {
    let group = text_at(document, "apiVersion")
        .split_once('/')
        .map(|it| it.0);
    let manager = group.unwrap_or(text_at(document, "kind"));
    let container = json!({"name": "unknown", "image": "unknown"});
    let pod = json!({"containers": [container], "restartPolicy": "Never"});
    let spec = json!({"managedBy": manager, "template": {"spec": pod}});
    vec![owned_by(
        document,
        Kind::Job,
        &text_at(document, "kind").to_lowercase(),
        spec,
    )]
}

/// Whether the cluster has something that this object made. A CronJob's runs do not get in the way.
pub(super) fn has_children(document: &Value, objects: &[Object]) -> bool {
    let (kind, name) = (
        text_at(document, "kind"),
        text_at(document, "metadata.name"),
    );
    let namespace = Some(text_at(document, "metadata.namespace")).filter(|it| !it.is_empty());
    let metadata = objects.iter().map(Object::metadata);
    let mut stored =
        metadata.filter(|it| it.is_stored() && it.namespace == namespace.unwrap_or("default"));
    kind != "CronJob"
        && stored.any(|it| {
            it.controller()
                .is_some_and(|it| it.kind == kind && it.name == name)
        })
}

fn has_pod_template(value: &Value) -> bool {
    let containers = value.at("spec.containers").map_or(&[][..], Value::items);
    containers.iter().any(|it| it.text_at("image").is_some())
        || (value
            .entries()
            .iter()
            .map(|it| &it.value)
            .chain(value.items()))
        .any(has_pod_template)
}

impl Layout {
    fn workloads(&self, document: &Value) -> Workloads {
        let Some(path) = self.roles else {
            return Vec::from_iter(self.workload(document, self.suffix, document));
        };
        let roles = document.at(path).into_iter().flat_map(|roles| {
            let listed = roles.items().iter().map(|it| (text_at(it, "name"), it));
            listed.chain(roles.entries().iter().map(|it| (&*it.key, &it.value)))
        });
        roles
            .filter_map(|(name, role)| self.workload(document, &name.to_lowercase(), role))
            .collect()
    }

    fn workload(
        &self,
        document: &Value,
        suffix: &str,
        role: &Value,
    ) -> Option<(Kind, Value<'static>)> {
        let template = self
            .template
            .iter()
            .find_map(|path| role.at(path))
            .filter(|it| has_pod_template(it))?;
        let factor = |&path: &&str| {
            let written = role.at(path).and_then(|it| it.to_json().as_i64());
            written
                .unwrap_or(1)
                .saturating_sub(i64::from(path == GROUP_SIZE))
        };
        let count = self.counts.iter().map(factor).fold(1, i64::saturating_mul);
        let (mut template, span) = (template.clone().into_owned(), template.span);
        let spec = match self.plays_as {
            Kind::Job => {
                let switches = ["spec.suspend", "spec.runPolicy.suspend"].map(|it| document.at(it));
                let suspend = switches
                    .into_iter()
                    .flatten()
                    .any(|it| it.to_json() == true);
                if let Some(spec) = template
                    .entries_mut()
                    .iter_mut()
                    .find(|it| it.key == "spec")
                {
                    spec.value.default_to("restartPolicy", "Never");
                }
                json!({"template": null, "parallelism": count, "suspend": suspend})
            }
            _ => {
                let selector = document.at("spec.selector").map(Value::to_json);
                json!({"template": null, "replicas": count, "selector": selector})
            }
        };
        let (kind, mut workload) = owned_by(document, self.plays_as, suffix, spec);
        // The template keeps its own positions.
        let spec = workload
            .entries_mut()
            .iter_mut()
            .find(|it| it.key == "spec")?;
        let place = spec.value.entries_mut().first_mut()?;
        (place.value, place.key_span) = (template, span);
        Some((kind, workload))
    }
}

fn owned_by(
    document: &Value,
    kind: Kind,
    suffix: &str,
    spec: serde_json::Value,
) -> (Kind, Value<'static>) {
    let name = match text_at(document, "metadata.name") {
        "" => text_at(document, "metadata.generateName").trim_end_matches('-'),
        name => name,
    };
    let owner = json!({
        "apiVersion": text_at(document, "apiVersion"),
        "kind": text_at(document, "kind"),
        "name": name,
        "controller": true,
    });
    let workload = json!({
        "apiVersion": format!("{}/v1", kind.group()),
        "kind": kind.name(),
        "metadata": {
            "name": format!("{name}-{suffix}").trim_end_matches('-'),
            "namespace": text_at(document, "metadata.namespace"),
            "ownerReferences": [owner],
        },
        "spec": spec,
    });
    (
        kind,
        Value::from_json(&workload, document.span_of("metadata.name")).into_owned(),
    )
}

/// For a workload that stands for another kind: what of that kind is not played.
pub(super) fn caveat(workload: &Object) -> Option<Problem> {
    let (metadata, spec) = (workload.metadata(), &workload.workload()?.spec);
    let owner = metadata
        .controller()
        .filter(|_| !metadata.is_stored() && spec.managed_by.is_empty())?;
    let what = match LAYOUTS.iter().find(|it| owner.kind == it.kind)?.kind {
        "CronJob" => "makes the pods of one run, at once; its schedule is not played",
        _ => {
            "makes its pods all at once; its controller's own logic, such as steps, gangs and \
             restarts, is not played"
        }
    };
    let title = format!("{} {}/{}", owner.kind, metadata.namespace, owner.name);
    let note = Diagnostic::note(format!("{title} {what}")).at(metadata.span);
    Some(note.code(Code::Lint(what)).about(title))
}
