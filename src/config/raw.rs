//! The schema of `kubescheduler.config.k8s.io/v1`. The structs keep their Go names, which
//! upstream's decoding errors quote.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Point, SimTime, Span, Sym, parse_go_duration};

pub const API_VERSION: &str = "kubescheduler.config.k8s.io/v1";
pub(crate) const CONFIG_KIND: &str = "KubeSchedulerConfiguration";

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KubeSchedulerConfiguration {
    pub api_version: String,
    kind: String,
    pub parallelism: i32,
    pub leader_election: LeaderElectionConfiguration,
    pub client_connection: ClientConnectionConfiguration,
    enable_profiling: bool,
    enable_contention_profiling: bool,
    pub percentage_of_nodes_to_score: i32,
    pub pod_initial_backoff_seconds: i64,
    pub pod_max_backoff_seconds: i64,
    pub profiles: Vec<KubeSchedulerProfile>,
    pub extenders: Vec<Extender>,
    delay_cache_until_active: bool,
    /// Only in v1beta2.
    pub healthz_bind_address: String,
    pub metrics_bind_address: String,
}

impl Default for KubeSchedulerConfiguration {
    fn default() -> Self {
        Self {
            api_version: API_VERSION.to_owned(),
            kind: String::new(),
            parallelism: 16,
            leader_election: LeaderElectionConfiguration::default(),
            client_connection: ClientConnectionConfiguration::default(),
            enable_profiling: true,
            enable_contention_profiling: true,
            percentage_of_nodes_to_score: 0,
            pod_initial_backoff_seconds: 1,
            pod_max_backoff_seconds: 10,
            profiles: Vec::new(),
            extenders: Vec::new(),
            delay_cache_until_active: false,
            healthz_bind_address: String::new(),
            metrics_bind_address: String::new(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LeaderElectionConfiguration {
    pub leader_elect: Option<bool>,
    pub lease_duration: Duration,
    pub renew_deadline: Duration,
    pub retry_period: Duration,
    pub resource_lock: String,
    resource_name: String,
    resource_namespace: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClientConnectionConfiguration {
    kubeconfig: String,
    accept_content_types: String,
    content_type: String,
    qps: f32,
    pub burst: i32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KubeSchedulerProfile {
    pub scheduler_name: Option<Sym>,
    pub percentage_of_nodes_to_score: Option<i32>,
    pub plugins: Plugins,
    plugin_config: Vec<PluginConfig>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plugins {
    pre_enqueue: PluginSet,
    queue_sort: PluginSet,
    pre_filter: PluginSet,
    filter: PluginSet,
    post_filter: PluginSet,
    pre_score: PluginSet,
    score: PluginSet,
    reserve: PluginSet,
    permit: PluginSet,
    pre_bind: PluginSet,
    bind: PluginSet,
    post_bind: PluginSet,
    placement_generate: PluginSet,
    placement_score: PluginSet,
    pub multi_point: PluginSet,
}

impl Plugins {
    pub fn at(&self, point: Point) -> &PluginSet {
        match point {
            Point::PreEnqueue => &self.pre_enqueue,
            Point::QueueSort => &self.queue_sort,
            Point::PreFilter => &self.pre_filter,
            Point::Filter => &self.filter,
            Point::PostFilter => &self.post_filter,
            Point::PreScore => &self.pre_score,
            Point::Score => &self.score,
            Point::Reserve => &self.reserve,
            Point::Permit => &self.permit,
            Point::PreBind => &self.pre_bind,
            Point::Bind => &self.bind,
            Point::PostBind => &self.post_bind,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PluginSet {
    pub enabled: Vec<Plugin>,
    pub disabled: Vec<Plugin>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all(serialize = "PascalCase"))]
pub struct Plugin {
    pub name: Sym,
    pub weight: i32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PluginConfig {
    name: Sym,
    /// Decoded later, by the plugin's name.
    args: serde::de::IgnoredAny,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Extender {
    pub url_prefix: Sym,
    pub filter_verb: String,
    pub preempt_verb: String,
    pub prioritize_verb: String,
    pub weight: i64,
    pub bind_verb: String,
    #[serde(rename = "enableHTTPS")]
    enable_https: bool,
    pub(super) tls_config: ExtenderTLSConfig,
    http_timeout: Duration,
    pub node_cache_capable: bool,
    pub managed_resources: Vec<ExtenderManagedResource>,
    pub ignorable: bool,
    #[serde(skip)]
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtenderTLSConfig {
    insecure: bool,
    server_name: String,
    cert_file: String,
    key_file: String,
    ca_file: String,
    cert_data: Base64,
    key_data: Base64,
    ca_data: Base64,
}

impl ExtenderTLSConfig {
    pub fn is_insecure_with_authority(&self) -> bool {
        self.insecure && !(self.ca_file.is_empty() && self.ca_data.0.is_empty())
    }
}

#[derive(Clone, Debug, Default)]
struct Base64(Vec<u8>);

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?.replace(['\r', '\n'], "");
        BASE64_STANDARD.decode(&text).map(Self).map_err(|_| {
            let foreign = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
            D::Error::custom(format!(
                "illegal base64 data at input byte {}",
                foreign.unwrap_or(text.len() / 4 * 4)
            ))
        })
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtenderManagedResource {
    pub name: Sym,
    pub ignored_by_scheduler: bool,
}

/// Nanoseconds, written as Go writes a duration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(pub i64);

impl Duration {
    pub const fn from_seconds(seconds: i64) -> Self {
        Self(seconds * 1_000_000_000)
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_go_duration(&String::deserialize(deserializer)?)
            .map(Self)
            .map_err(D::Error::custom)
    }
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sign = if self.0 < 0 { "-" } else { "" };
        serializer.collect_str(&format_args!(
            "{sign}{}",
            SimTime(self.0.unsigned_abs() / 1_000_000)
        ))
    }
}
