//! How pods, claims and volumes belong together. The scheduler and the controllers share these
//! rules.

use std::rc::Rc;

use super::{BindingMode, PersistentVolume, PersistentVolumeClaim, Pod, Store};
use crate::base::{Order, Sym};

impl PersistentVolume {
    fn can_hold(&self, claim: &PersistentVolumeClaim) -> bool {
        let (own, wanted) = (&self.spec, &claim.spec);
        self.class_name() == claim.class_name().unwrap_or_default()
            && self.size() >= claim.size().unwrap_or_default()
            && own.volume_mode == wanted.volume_mode
            && own.volume_attributes_class_name == wanted.volume_attributes_class_name
            && !self.metadata.is_terminating()
    }

    fn has_access_modes_of(&self, claim: &PersistentVolumeClaim) -> bool {
        (claim.spec.access_modes.iter()).all(|mode| self.spec.access_modes.contains(mode))
    }

    /// What it becomes once its claim is deleted: no other claim gets it, even of that name.
    pub(crate) fn released(&self) -> Self {
        let mut volume = self.clone();
        volume.status.phase = crate::sym!("Released");
        if let Some(claim) = &mut volume.spec.claim_ref {
            claim.uid.insert_str(0, "deleted-");
        }
        volume
    }
}

impl Store {
    /// The names of the volumes to which the pod's claims are bound.
    pub(crate) fn volumes_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = Sym> + 'a {
        let claims = pod
            .claim_names()
            .filter_map(|it| self.claims.get(pod.metadata.namespace, it));
        claims.map(|claim| claim.spec.volume_name)
    }

    pub(crate) fn ephemeral_claims_of(&self, pod: &Pod) -> Vec<Rc<PersistentVolumeClaim>> {
        let volumes = pod.spec.volumes.iter().filter(|it| it.ephemeral.is_some());
        let claims =
            volumes.filter_map(|it| self.claims.get(pod.metadata.namespace, it.claim_name(pod)?));
        claims
            .filter(|claim| claim.is_owned_by(pod))
            .cloned()
            .collect()
    }

    /// The volumes that suit the claim, wherever they are: the one that is reserved for it, or else
    /// the available ones, smallest first. Upstream's `FindMatchingVolume`.
    pub(crate) fn volumes_for(&self, claim: &PersistentVolumeClaim) -> Vec<Rc<PersistentVolume>> {
        let usable = self.volumes.iter().filter(|it| it.can_hold(claim));
        let mut found: Vec<_> = usable.cloned().collect();
        if let Some(reserved) = found.iter().find(|volume| volume.is_reserved_for(claim)) {
            return vec![reserved.clone()];
        }
        found.retain(|volume| {
            volume.spec.claim_ref.is_none()
                && volume.status.phase == "Available"
                && (claim.spec.selector.as_ref())
                    .is_none_or(|it| it.matches(&volume.metadata.labels))
                && volume.has_access_modes_of(claim)
        });
        found.order_by_key(|volume| volume.size());
        found
    }

    pub(crate) fn waits_for_consumer(&self, claim: &PersistentVolumeClaim) -> bool {
        let class = (claim.class_name()).and_then(|name| self.storage_classes.named(name));
        claim.spec.volume_name.is_empty()
            && class.is_some_and(|it| it.volume_binding_mode == BindingMode::WaitForFirstConsumer)
    }

    /// The volume to which the volume controller binds the claim without the scheduler's help.
    pub(crate) fn volume_to_bind(
        &self,
        claim: &PersistentVolumeClaim,
    ) -> Option<Rc<PersistentVolume>> {
        if !claim.spec.volume_name.is_empty() {
            let volume = self.volumes.named(claim.spec.volume_name)?;
            let is_free = volume.spec.claim_ref.is_none();
            let suits = is_free && volume.can_hold(claim) && volume.has_access_modes_of(claim);
            return (suits || volume.is_reserved_for(claim)).then(|| volume.clone());
        }
        let reserved = |volume: &&Rc<PersistentVolume>| {
            volume.is_reserved_for(claim)
                && volume.size() >= claim.size().unwrap_or_default()
                && volume.spec.volume_mode == claim.spec.volume_mode
                && volume.has_access_modes_of(claim)
        };
        // Volumes with fewer access modes are looked at first.
        let available = || {
            let free = self
                .volumes_for(claim)
                .into_iter()
                .filter(|it| it.spec.claim_ref.is_none());
            free.min_by_key(|volume| volume.spec.access_modes.len())
        };
        match self.volumes.iter().find(reserved) {
            None if !self.waits_for_consumer(claim) => available(),
            reserved => reserved.cloned(),
        }
    }
}
