//! A change to one object, and the kinds of cluster event that it amounts to.

use std::ops::BitOr;
use std::rc::Rc;

use crate::api::{Kind, Node, Object, Pod, ResourceName};
use crate::features::{Behaviour, Release};

/// A set of upstream's `ActionType`s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Action(u16);

impl Action {
    pub const NONE: Self = Self(0);
    pub const ADD: Self = Self(1);
    pub const DELETE: Self = Self(1 << 1);
    pub const ALLOCATABLE: Self = Self(1 << 2);
    pub const LABEL: Self = Self(1 << 3);
    pub const TAINT: Self = Self(1 << 4);
    pub const CONDITION: Self = Self(1 << 5);
    pub const ANNOTATION: Self = Self(1 << 6);
    pub const SCALE_DOWN: Self = Self(1 << 7);
    pub const TOLERATION: Self = Self(1 << 8);
    pub const GATES_REMOVED: Self = Self(1 << 9);
    const OTHER: Self = Self(1 << 10);
    pub(crate) const DECLARED_FEATURES: Self = Self(1 << 12);
    pub(crate) const GENERATED_CLAIM: Self = Self(1 << 13);
    pub const UPDATE: Self = Self(!0b11);
    pub const ALL: Self = Self(!0);

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set if `condition` holds, and otherwise the empty one.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Action {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: Kind,
    pub action: Action,
    pub old: Option<Object>,
    pub new: Option<Object>,
}

impl Change {
    /// The queue has handlers only for the kinds that some plugin can register.
    pub fn is_watchable(kind: Kind) -> bool {
        use Kind::*;
        matches!(
            kind,
            Pod | Node
                | PersistentVolume
                | PersistentVolumeClaim
                | StorageClass
                | CSINode
                | CSIDriver
                | CSIStorageCapacity
                | VolumeAttachment
                | PodGroup
                | DeviceClass
                | ResourceSlice
                | ResourceClaim
        )
    }

    pub fn added(object: Object) -> Self {
        Self {
            kind: object.kind(),
            action: Action::ADD,
            old: None,
            new: Some(object),
        }
    }

    pub fn deleted(object: Object) -> Self {
        Self {
            kind: object.kind(),
            action: Action::DELETE,
            old: Some(object),
            new: None,
        }
    }

    /// An update of nothing that a plugin reads.
    pub fn status_written(object: Object) -> Self {
        Self {
            kind: object.kind(),
            action: Action::OTHER,
            old: Some(object.clone()),
            new: Some(object),
        }
    }

    pub fn updated(old: Object, new: Object, release: Release) -> Self {
        let action = match (&old, &new) {
            (Object::Node(old), Object::Node(new)) => node_actions(old, new, release),
            (Object::Pod(old), Object::Pod(new)) => pod_actions(old, new, release),
            _ => Action::OTHER,
        };
        Self {
            kind: new.kind(),
            action,
            old: Some(old),
            new: Some(new),
        }
    }

    /// The old and the new object, if `pick` accepts their kind.
    pub fn sides<'a, T>(&'a self, pick: fn(&'a Object) -> Option<T>) -> (Option<T>, Option<T>) {
        (
            self.old.as_ref().and_then(pick),
            self.new.as_ref().and_then(pick),
        )
    }

    pub fn nodes(&self) -> (Option<&Rc<Node>>, Option<&Rc<Node>>) {
        self.sides(Object::node)
    }

    pub fn pods(&self) -> (Option<&Rc<Pod>>, Option<&Rc<Pod>>) {
        self.sides(|object| {
            if let Object::Pod(pod) = object {
                Some(pod)
            } else {
                None
            }
        })
    }

    /// Whether this is an update of `pod` itself.
    pub fn is_about(&self, pod: &Pod) -> bool {
        self.pods()
            .1
            .is_some_and(|changed| changed.metadata.key() == pod.metadata.key())
    }
}

/// Upstream's `NodeSchedulingPropertiesChange`. Any other change to a node is no event.
fn node_actions(old: &Node, new: &Node, release: Release) -> Action {
    let conditions = |node: &Node| {
        node.status
            .conditions
            .iter()
            .map(|condition| (condition.r#type, condition.status))
            .collect::<Vec<_>>()
    };
    let actions = [
        Action::TAINT.when(old.spec.unschedulable && !new.spec.unschedulable),
        Action::ALLOCATABLE.when(old.status.allocatable != new.status.allocatable),
        Action::LABEL.when(old.metadata.labels != new.metadata.labels),
        Action::TAINT.when(old.spec.taints != new.spec.taints),
        Action::CONDITION.when(conditions(old) != conditions(new)),
        Action::DECLARED_FEATURES.when(
            release.has(Behaviour::NodeDeclaredFeatures)
                && old.status.declared_features != new.status.declared_features,
        ),
        Action::ANNOTATION.when(
            release.has(Behaviour::NodeAnnotationEvents)
                && old.metadata.annotations != new.metadata.annotations,
        ),
    ];
    actions.into_iter().fold(Action::NONE, Action::bitor)
}

/// Upstream's `PodSchedulingPropertiesChange`.
fn pod_actions(old: &Pod, new: &Pod, release: Release) -> Action {
    let (before, after) = (old.requests(release), new.requests(release));
    let scaled_down = [ResourceName::Cpu, ResourceName::Memory]
        .into_iter()
        .any(|name| after.get(name) < before.get(name));
    let actions = Action::LABEL.when(old.metadata.labels != new.metadata.labels)
        | Action::SCALE_DOWN.when(scaled_down)
        | Action::TOLERATION.when(new.spec.tolerations.len() > old.spec.tolerations.len())
        | Action::GENERATED_CLAIM
            .when(old.status.resource_claim_statuses != new.status.resource_claim_statuses)
        | Action::GATES_REMOVED
            .when(new.spec.scheduling_gates.is_empty() && !old.spec.scheduling_gates.is_empty());
    if actions == Action::NONE {
        Action::OTHER
    } else {
        actions
    }
}
