//! NodeDeclaredFeatures: rejects a node whose kubelet does not declare a feature that the pod
//! needs. Upstream: `plugins/nodedeclaredfeatures`, and the same name in component-helpers.

use super::prelude::*;
use crate::api::{Container, Pod};

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "NodeDeclaredFeatures",
        "Rejects nodes that do not declare a kubelet feature that the pod needs.",
        &[Point::PreFilter, Point::Filter],
        || NodeDeclaredFeatures,
    );
    (release.has(Behaviour::NodeDeclaredFeaturesRegistered)).then_some(descriptor)
}

pub struct NodeDeclaredFeatures;

fn needs(pod: &Pod, release: Release) -> Vec<&'static str> {
    let restarts_all = |container: &Container| {
        (container.restart_policy_rules.iter()).any(|rule| rule.action == "RestartAllContainers")
    };
    let features = [
        (
            "RestartAllContainersOnContainerExits",
            pod.spec.all_containers().any(restarts_all),
        ),
        (
            "UserNamespacesHostNetworkSupport",
            pod.spec.host_network
                && pod.spec.host_users == Some(false)
                && release.has(Behaviour::HostNetworkUserNamespaceDeclared),
        ),
    ];
    let needed = features.into_iter().filter(|&(_, is_needed)| is_needed);
    needed.map(|(name, _)| name).collect()
}

fn lacking<'a>(needs: &'a [&'static str], node: &'a NodeView) -> impl Iterator<Item = &'a &'a str> {
    let declared = &node.info.node.status.declared_features;
    (needs.iter()).filter(|&&need| declared.iter().all(|it| *it != need))
}

impl QueuePlugin for NodeDeclaredFeatures {
    /// Upstream also watches the pod, but no update can change what a pod needs.
    fn events(&self, kind: Kind, release: Release) -> Action {
        let is_on = release.has(Behaviour::NodeDeclaredFeatures);
        (Action::ADD | Action::DECLARED_FEATURES).when(is_on && kind == Kind::Node)
    }

    fn hint(&self, _: &Cx, _: &Change) -> Hint {
        Hint::Queue("the node is new, or declares other features now")
    }
}

impl Plugin for NodeDeclaredFeatures {
    /// What the pod needs, once PreFilter has run.
    type State = Option<Vec<&'static str>>;

    fn pre_filter(&self, cx: &Cx, state: &mut Self::State) -> Result<Prepared, Failure> {
        let needs = state.insert(needs(cx.pod(), cx.cluster.release));
        let is_idle = needs.is_empty() || !cx.has(Behaviour::NodeDeclaredFeatures);
        Ok(Prepared::skip_if(is_idle, cx))
    }

    fn filter(&self, cx: &Cx, state: &Self::State, node: &NodeView) -> Verdict {
        match state {
            _ if !cx.has(Behaviour::NodeDeclaredFeatures) => Ok(()),
            Some(needs) if lacking(needs, node).next().is_none() => Ok(()),
            Some(_) => Err(Failure::unresolvable(
                "node(s) didn't match Pod's required features",
            )),
            None => Err(Failure::error(
                "error reading \"PreFilterNodeDeclaredFeatures\" from cycle-state: not found",
            )),
        }
    }

    fn explain_rejection(&self, _: &Cx, state: &Self::State, node: &NodeView) -> Vec<Finding> {
        let finding = |name| Finding::new(format!("its kubelet does not declare {name}"), None);
        (lacking(state.as_deref().unwrap_or_default(), node).map(finding)).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeDeclaredFeatures"]).on("1.36");
        let declaring = |name, feature| {
            node(
                name,
                "",
                &format!("status: {{declaredFeatures: [{feature}]}}"),
            )
        };
        let cluster = |spec| {
            [
                declaring("a", "RestartAllContainersOnContainerExits"),
                declaring("b", "UserNamespacesHostNetworkSupport"),
                pod("p", "", spec),
            ]
        };
        let rejected =
            |node| format!("{node}: node(s) didn't match Pod's required features (unresolvable)");
        let restarting =
            cluster("containers: [{restartPolicyRules: [{action: RestartAllContainers}]}]");
        table.nodes(
            "a rule that restarts all containers needs its feature",
            &restarting,
            &["a: fits", &rejected("b")],
        );
        table.nodes(
            "so does a user namespace on the host's network",
            &cluster("hostNetwork: true, hostUsers: false"),
            &[&rejected("a"), "b: fits"],
        );
        table.nodes(
            "a user namespace alone needs none",
            &cluster("hostUsers: false"),
            &["a: fits", "b: fits"],
        );
        table.on("1.35").nodes(
            "behind its gate it passes every node",
            &restarting,
            &["a: fits", "b: fits"],
        );
    }
}
