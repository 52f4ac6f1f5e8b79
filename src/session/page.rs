//! What only the page asks of a session.

use super::Session;
use crate::api::Kind;
use crate::base::{Pace, SimTime};
use crate::picture::tiles::{Tile, tiles};
use crate::report::{ClusterView, cluster};
use crate::sim::Sim;

impl Session {
    pub(crate) fn has_devices(&self) -> bool {
        let mut objects = self.scenario.iter().flat_map(|it| &it.objects);
        objects.any(|it| it.kind() == Kind::ResourceSlice)
    }

    pub(crate) async fn cluster_with_tiles_at(
        &self,
        time: SimTime,
        pace: &Pace,
    ) -> Option<(ClusterView, Vec<Tile>)> {
        let sim = self.run_until(time, pace).await?;
        Some((cluster::view(&sim, time), tiles(&sim)))
    }

    /// `None` without a what-if that changes something.
    pub(crate) async fn tiles_before_what_if(&self, pace: &Pace) -> Option<Vec<Tile>> {
        let scenario = self.scenario.as_ref()?;
        let what_if = scenario
            .what_if
            .as_ref()
            .filter(|it| it.pod_to_copy().is_none())?;
        let mut sim = Sim::varied(scenario, what_if.objects_before(&scenario.objects), None);
        sim.run_paced(pace).await;
        Some(tiles(&sim))
    }
}
