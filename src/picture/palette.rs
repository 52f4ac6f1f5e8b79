//! The colours and short names of the plugins that score.

/// Classes for as many colours as www/styles/theme.css has.
pub const SERIES: [&str; 8] = ["s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"];

/// These keep their colour in every scenario.
const FAMILIAR: [(&str, &str); 7] = [
    ("NodeResourcesFit", "Fit"),
    ("NodeResourcesBalancedAllocation", "Balanced"),
    ("NodeAffinity", "Affinity"),
    ("PodTopologySpread", "Spread"),
    ("ImageLocality", "Image"),
    ("InterPodAffinity", "InterPod"),
    ("TaintToleration", "Taint"),
];

pub fn colour(plugin: &str) -> &'static str {
    let familiar = FAMILIAR.iter().position(|it| it.0 == plugin);
    SERIES[familiar.unwrap_or(SERIES.len() - 1)]
}

pub fn nickname(plugin: &str) -> &str {
    let familiar = FAMILIAR.iter().find(|it| it.0 == plugin);
    familiar.map_or(plugin, |it| it.1)
}
