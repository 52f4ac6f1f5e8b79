//! The API server's validation of the objects of dynamic resource allocation. Their CEL is checked
//! in `lint/devices.rs`.

use std::rc::Rc;

use super::field_error::{dns_label_problems, subdomain_problems};
use super::strict_validation::malformed;
use super::*;
use crate::base::{Sym, sym};
use crate::features::{Behaviour, Release};

const MAX_DEVICES: usize = 128;
const MAX_ALTERNATIVES: usize = 8;
const MAX_VALUE_BYTES: usize = 64;
/// Of requests, constraints, selectors, and a device's attributes and capacities.
const MAX_ITEMS: usize = 32;
const IDENTIFIER_RULE: &str = "a valid C identifier must start with alphabetic character or '_', \
    followed by a string of alphanumeric characters or '_' (e.g. 'my_name',  or 'MY_NAME',  or \
    'MyName', regex used for validation is '[A-Za-z_][A-Za-z0-9_]*')";

pub(super) fn check(object: &Object, store: &Store, release: Release) -> Vec<Refusal> {
    let mut checker = Checker {
        release,
        found: Vec::new(),
    };
    match (object, object.device_claim(), object.pod_or_template()) {
        (Object::DeviceClass(class), ..) => checker.class(&class.spec),
        (Object::ResourceSlice(slice), ..) => checker.slice(&slice.spec),
        (_, Some((path, claim)), _) => {
            checker.claim(claim, path);
            checker.admin_access(
                claim,
                path,
                store.namespaces.named(object.metadata().namespace),
            );
        }
        (Object::Pod(pod), ..) => checker.pod(&pod.spec, "spec"),
        (.., Some(template)) => checker.pod(&template.spec, "spec.template.spec"),
        _ => {}
    }
    checker.found
}

impl Object {
    /// What a ResourceClaim or its template asks for, with the path to it.
    pub(crate) fn device_claim(&self) -> Option<(&'static str, &DeviceClaim)> {
        match self {
            Self::ResourceClaim(it) => Some(("spec.devices", &it.spec.devices)),
            Self::ResourceClaimTemplate(it) => Some(("spec.spec.devices", &it.spec.spec.devices)),
            _ => None,
        }
    }
}

impl DeviceClaim {
    /// Each `exactly` and each alternative, with its path below `path`.
    pub(crate) fn exact_requests(&self, path: &str) -> Vec<(String, &ExactDeviceRequest)> {
        let mut all = Vec::new();
        for (path, request) in each(path, "requests", &self.requests) {
            all.extend((request.exactly.iter()).map(|it| (format!("{path}.exactly"), it)));
            all.extend(each(&path, "firstAvailable", &request.first_available));
        }
        all
    }
}

fn each<'a, T>(path: &str, field: &str, items: &'a [T]) -> Vec<(String, &'a T)> {
    let items = items.iter().enumerate();
    (items.map(|(index, it)| (format!("{path}.{field}[{index}]"), it))).collect()
}

struct Checker {
    release: Release,
    found: Vec<Refusal>,
}

impl Checker {
    fn refuse(&mut self, error: FieldError) {
        self.found.push(error.into());
    }

    fn at_most(&mut self, most: usize, count: usize, path: String) {
        if count > most {
            let why = format!("Too many: {count}: must have at most {most} items");
            self.refuse(FieldError::new(path, why));
        }
    }

    fn subdomain(&mut self, text: &str, path: String) {
        if text.is_empty() {
            return self.refuse(FieldError::required(path, ""));
        }
        let problems = subdomain_problems(text).into_iter();
        (self.found).extend(problems.map(|why| malformed(&path, text, why)));
    }

    /// The items of a list, whose names must be DNS labels and differ.
    fn named<'a, T>(
        &mut self,
        (path, field): (&str, &str),
        items: &'a [T],
        most: usize,
        name: fn(&T) -> Sym,
    ) -> Vec<(String, &'a T)> {
        self.at_most(most, items.len(), format!("{path}.{field}"));
        let (items, mut seen) = (each(path, field, items), rustc_hash::FxHashSet::default());
        for (path, item) in &items {
            let (path, name) = (format!("{path}.name"), name(item));
            let problems = dns_label_problems(&name).into_iter();
            (self.found).extend(problems.map(|why| malformed(&path, &name, why)));
            if !seen.insert(name) {
                self.refuse(FieldError::duplicate(path, name));
            }
        }
        items
    }

    fn selectors(&mut self, selectors: &[DeviceSelector], path: &str) {
        self.at_most(MAX_ITEMS, selectors.len(), format!("{path}.selectors"));
        for (path, selector) in each(path, "selectors", selectors) {
            if selector.cel.is_none() {
                self.refuse(FieldError::required(format!("{path}.cel"), ""));
            }
        }
    }

    fn class(&mut self, class: &DeviceClassSpec) {
        self.selectors(&class.selectors, "spec");
        let name = class.extended_resource_name;
        if !name.is_empty() && !is_extended_resource(&name) {
            let why = "must be a valid extended resource name";
            self.refuse(FieldError::invalid("spec.extendedResourceName", name, why));
        }
    }

    fn claim(&mut self, claim: &DeviceClaim, path: &str) {
        let one_of = "exactly one of `exactly` or `firstAvailable` is required";
        let mut names = Vec::new();
        for (path, request) in
            self.named((path, "requests"), &claim.requests, MAX_ITEMS, |it| it.name)
        {
            let (list, alternatives) = ((&*path, "firstAvailable"), &request.first_available);
            self.named(list, alternatives, MAX_ALTERNATIVES, |it| it.name);
            match (&request.exactly, alternatives.as_slice()) {
                (None, []) => self.refuse(FieldError::required(path, one_of)),
                (Some(_), [_, ..]) => {
                    let why = format!("{one_of}, but multiple fields are set");
                    self.refuse(FieldError::invalid(path, (), why))
                }
                _ => {}
            }
            names.push(request.name);
            names.extend(alternatives.iter().map(|it| request.name_of(it)));
        }
        for (path, wanted) in claim.exact_requests(path) {
            self.exact_request(wanted, &path);
        }
        self.at_most(
            MAX_ITEMS,
            claim.constraints.len(),
            format!("{path}.constraints"),
        );
        for (path, constraint) in each(path, "constraints", &claim.constraints) {
            self.constraint(constraint, &names, &path);
        }
    }

    fn exact_request(&mut self, wanted: &ExactDeviceRequest, path: &str) {
        self.subdomain(&wanted.device_class_name, format!("{path}.deviceClassName"));
        self.selectors(&wanted.selectors, path);
        let count = |why| FieldError::invalid(format!("{path}.count"), wanted.count, why);
        if !wanted.has_known_mode() {
            let (path, mode) = (format!("{path}.allocationMode"), wanted.allocation_mode);
            self.refuse(FieldError::unsupported(path, &mode, &["All", "ExactCount"]));
        } else if wanted.wants_all() && wanted.count != 0 {
            self.refuse(count("must not be specified when allocationMode is 'All'"));
        } else if wanted.count < 0 {
            self.refuse(count("must be greater than zero"));
        }
    }

    fn constraint(&mut self, constraint: &DeviceConstraint, requests: &[Sym], path: &str) {
        for (path, name) in each(path, "requests", &constraint.requests) {
            if !requests.contains(name) {
                let why = "must be the name of a request in the claim or the name of a request and \
                           a subrequest separated by '/'";
                self.refuse(FieldError::invalid(path, name, why));
            }
        }
        let (field, name) = match constraint.distinct_attribute {
            name if name.is_empty() => ("matchAttribute", constraint.match_attribute),
            name => ("distinctAttribute", name),
        };
        if name.is_empty() && self.release.has(Behaviour::DraConsumableCapacity) {
            let why = "exactly one of \"matchAttribute\" or \"distinctAttribute\" is required, but \
                       multiple fields are set";
            self.refuse(FieldError::required(path, why));
        } else if name.is_empty() {
            self.refuse(FieldError::required(format!("{path}.{field}"), ""));
        } else if !name.contains('/') {
            let error =
                FieldError::invalid(format!("{path}.{field}"), name, "must include a domain");
            self.refuse(error.hint(format!(
                "write DRIVER/{name} for an attribute of the driver"
            )));
        }
    }

    /// A namespace that the scenario leaves out has no label.
    fn admin_access(&mut self, claim: &DeviceClaim, path: &str, namespace: Option<&Rc<Namespace>>) {
        let key = match self.release.has(Behaviour::DraAdminLabelRenamed) {
            true => "resource.kubernetes.io/admin-access",
            false => "resource.k8s.io/admin-access",
        };
        let is_allowed = !self.release.has(Behaviour::DraAdminAccessNeedsLabel)
            || namespace.and_then(|it| it.metadata.label(sym(key))) == Some(sym("true"));
        let is_admin = |it: &DeviceRequest| it.exactly.as_ref().is_some_and(|it| it.admin_access);
        if let Some(index) = claim
            .requests
            .iter()
            .position(is_admin)
            .filter(|_| !is_allowed)
        {
            let why = format!(
                "admin access to devices requires the `{key}: true` label on the containing \
                 namespace"
            );
            let path = format!("{path}.requests[{index}].adminAccess");
            self.refuse(FieldError::forbidden(path, &why));
        }
    }

    fn slice(&mut self, slice: &ResourceSliceSpec) {
        self.subdomain(&slice.driver.to_lowercase(), "spec.driver".to_owned());
        let pool = &slice.pool;
        for segment in pool.name.split('/') {
            self.subdomain(segment, "spec.pool.name".to_owned());
        }
        if pool.resource_slice_count <= 0 {
            let (path, why) = ("spec.pool.resourceSliceCount", "must be greater than zero");
            self.refuse(FieldError::invalid(path, pool.resource_slice_count, why));
        }
        if pool.generation < 0 {
            let why = "must be greater than or equal to zero";
            self.refuse(FieldError::invalid(
                "spec.pool.generation",
                pool.generation,
                why,
            ));
        }
        self.nodes_of_slice(slice);
        let spans_pool = self.release.has(Behaviour::DraCountersSpanPool);
        if spans_pool && !slice.shared_counters.is_empty() && !slice.devices.is_empty() {
            let why = "only one of `sharedCounters` or `devices` is allowed";
            let error = FieldError::invalid("spec", "", why);
            self.refuse(error.hint("move the counters to another slice of the same pool"));
        }
        for (path, device) in self.named(("spec", "devices"), &slice.devices, MAX_DEVICES, |it| {
            it.name
        }) {
            self.device(device, &path);
            for (path, used) in each(&path, "consumesCounters", &device.consumes_counters) {
                let name = used.counter_set;
                if !spans_pool && slice.shared_counters.iter().all(|it| it.name != name) {
                    let why =
                        "must reference a counterSet defined in the ResourceSlice sharedCounters";
                    self.refuse(FieldError::invalid(format!("{path}.counterSet"), name, why));
                }
            }
        }
    }

    fn nodes_of_slice(&mut self, slice: &ResourceSliceSpec) {
        let fields = [
            ("`nodeName`", !slice.node_name.is_empty()),
            ("`nodeSelector`", slice.node_selector.is_some()),
            ("`allNodes`", slice.all_nodes),
            ("`perDeviceNodeSelection`", slice.per_device_node_selection),
        ];
        let one_of = format!(
            "exactly one of {} is required",
            fields.map(|it| it.0).join(", ")
        );
        match Vec::from_iter(fields.iter().filter(|it| it.1).map(|it| it.0)).as_slice() {
            [] => self.refuse(FieldError::required("spec", &one_of)),
            [_] => {}
            set => {
                let why = format!("{one_of}, but multiple fields are set");
                self.refuse(FieldError::invalid(
                    "spec",
                    format!("{{{}}}", set.join(", ")),
                    why,
                ))
            }
        }
        if let Some(selector) = slice
            .node_selector
            .as_ref()
            .filter(|it| it.terms().len() != 1)
        {
            let why = "must have exactly one node selector term";
            let path = "spec.nodeSelector.nodeSelectorTerms";
            self.refuse(FieldError::invalid(path, selector.terms(), why));
        }
    }

    fn device(&mut self, device: &Device, path: &str) {
        let count = device.attributes.iter().count() + device.capacity.iter().count();
        if count > MAX_ITEMS {
            let why = format!(
                "the total number of attributes and capacities must not exceed {MAX_ITEMS}"
            );
            self.refuse(FieldError::invalid(path, count, why));
        }
        for (name, value) in device.attributes.iter() {
            self.attribute(name, value, format!("{path}.attributes[{name}]"));
        }
        for (path, taint) in each(path, "taints", &device.taints) {
            let effects = ["NoExecute", "NoSchedule"];
            if !effects.contains(&taint.effect.as_str()) && taint.effect != "None" {
                let path = format!("{path}.effect");
                self.refuse(FieldError::unsupported(path, &taint.effect, &effects));
            }
        }
    }

    fn attribute(&mut self, name: Sym, value: &DeviceAttributeValue, path: String) {
        let identifier = name.rsplit('/').next().unwrap_or_default();
        if !identifier.starts_with(|c: char| !c.is_ascii_digit())
            || !(identifier.chars()).all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            self.refuse(FieldError::invalid(&path, identifier, IDENTIFIER_RULE));
        }
        let (texts, why) = (
            [value.string, value.version],
            "exactly one value must be specified",
        );
        let others = usize::from(value.int.is_some()) + usize::from(value.bool.is_some());
        match texts.iter().flatten().count() + others {
            0 => self.refuse(FieldError::required(&path, why)),
            1 => {}
            _ => self.refuse(FieldError::invalid(&path, value, why)),
        }
        if value.string.is_some_and(|it| it.len() > MAX_VALUE_BYTES) {
            let why = format!("Too long: may not be more than {MAX_VALUE_BYTES} bytes");
            self.refuse(FieldError::new(format!("{path}.string"), why));
        }
        if let Some(version) = value
            .version
            .filter(|it| semver::Version::parse(it).is_err())
        {
            let why = "must be a string compatible with semver.org spec 2.0.0";
            self.refuse(FieldError::invalid(format!("{path}.version"), version, why));
        }
    }

    fn pod(&mut self, spec: &PodSpec, path: &str) {
        if spec.claim_sources.is_empty() || !self.release.has(Behaviour::DynamicResources) {
            return;
        }
        let list = (path, "resourceClaims");
        for (path, entry) in self.named(list, &spec.claim_sources, usize::MAX, |it| it.name) {
            let sources = [
                entry.resource_claim_name,
                entry.resource_claim_template_name,
            ];
            let why = match sources.map(|it| it.is_empty()) {
                [true, true] => {
                    "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"
                }
                [false, false] => {
                    "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be \
                     specified"
                }
                _ => continue,
            };
            self.refuse(FieldError::invalid(path, entry, why));
        }
    }
}
