//! Where each moment of a run sits across the page.
//!
//! A one-second backoff and a five-minute wait must both be seen, so the distance between two
//! moments grows with the logarithm of the time between them.

use crate::base::{Order, SimTime};
use crate::trace::Trace;

/// The share of the width left after the last moment, for the stage in which each pod ends.
const TAIL: f64 = 0.2;

pub struct TimeAxis {
    /// Every moment at which something happened, in order, with its place from 0 to 1.
    stops: Vec<(SimTime, f64)>,
}

pub fn moments(trace: &Trace) -> Vec<SimTime> {
    let stages = trace.pods.iter().flat_map(|pod| &pod.lane).map(|it| it.0);
    let events = trace.events.iter().map(|event| event.time);
    let mut moments: Vec<_> = stages.chain(events).chain([SimTime::ZERO]).collect();
    moments.order();
    moments.dedup();
    moments
}

impl TimeAxis {
    pub fn new(moments: &[SimTime]) -> Self {
        let (mut previous, mut distance) = (None, 0.0);
        let mut stops = Vec::new();
        for &time in moments {
            if let Some(previous) = previous.replace(time) {
                distance += 1.0 + (time - previous).seconds().ln_1p();
            }
            stops.push((time, distance));
        }
        for (_, place) in &mut stops {
            *place *= (1.0 - TAIL) / distance.max(1.0);
        }
        Self { stops }
    }

    pub fn place(&self, time: SimTime) -> f64 {
        let reached = self.stops.partition_point(|stop| stop.0 <= time);
        self.stops[..reached].last().map_or(0.0, |stop| stop.1)
    }

    /// Of items in time order, those that are at least `gap` apart on the axis. The last tells how
    /// things ended, so it takes the place of one that is too near.
    pub fn spaced<T>(&self, gap: f64, items: impl Iterator<Item = (SimTime, T)>) -> Vec<(f64, T)> {
        let mut kept: Vec<(f64, T)> = Vec::new();
        let mut items = items.peekable();
        while let Some((time, item)) = items.next() {
            let place = self.place(time);
            let is_near = |last: &(f64, T)| place - last.0 < gap;
            if items.peek().is_none() {
                kept.pop_if(|last| is_near(last));
            }
            if !kept.last().is_some_and(is_near) {
                kept.push((place, item));
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_second_can_be_seen_beside_five_minutes() {
        let moments = [0, 1, 301].map(SimTime::from_seconds);
        let axis = TimeAxis::new(&moments);
        let places = moments.map(|time| (axis.place(time) * 100.0).round());
        assert_eq!(places, [0.0, 16.0, 80.0]);
    }

    #[wasm_bindgen_test]
    fn the_last_of_crowded_items_is_kept() {
        let moments = [0, 300, 301, 302].map(SimTime::from_seconds);
        let spaced = TimeAxis::new(&moments).spaced(0.5, moments.into_iter().zip(0..));
        assert!(spaced.iter().map(|it| it.1).eq([0, 3]));
    }
}
