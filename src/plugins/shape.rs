//! A broken line from utilization to a score, as NodeResourcesFit and VolumeBinding take one.

use super::prelude::*;
use crate::config::UtilizationShapePoint;

/// Utilization and score, the score scaled from 0..=10 to 0..=100.
pub fn scaled(points: &[UtilizationShapePoint]) -> Vec<(i64, i64)> {
    let scale = |it: &UtilizationShapePoint| (it.utilization.into(), i64::from(it.score) * 10);
    points.iter().map(scale).collect()
}

pub fn broken_line(shape: &[(i64, i64)], x: i64) -> i64 {
    match shape.iter().position(|&(utilization, _)| x <= utilization) {
        Some(0) => shape[0].1,
        Some(index) => {
            let ((x0, y0), (x1, y1)) = (shape[index - 1], shape[index]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
        None => shape.last().map_or(0, |&(_, score)| score),
    }
}

pub fn check_shape(
    path: &str,
    points: &[UtilizationShapePoint],
    release: Release,
    errors: &mut Vec<FieldError>,
) {
    if points.is_empty() {
        errors.push(FieldError::required(
            path,
            "at least one point must be specified",
        ));
    }
    if let Some(index) =
        (1..points.len()).find(|&index| points[index - 1].utilization >= points[index].utilization)
    {
        errors.push(FieldError::invalid(
            format!("{path}[{index}].utilization"),
            points[index].utilization,
            format!(
                "{}values must be sorted in increasing order",
                if release.has(Behaviour::ValidationReworded) {
                    ""
                } else {
                    "utilization "
                }
            ),
        ));
    }
    for (index, point) in points.iter().enumerate() {
        errors.extend(in_range(
            format!("{path}[{index}].utilization"),
            point.utilization,
            100,
        ));
        errors.extend(in_range(format!("{path}[{index}].score"), point.score, 10));
    }
}
