//! Device selectors that do not compile, and what is not simulated about devices.

use rustc_hash::FxHashSet;

use super::refusals::explain;
use crate::api::{DeviceSelector, FieldError, Object, Store};
use crate::base::{Code, Diagnostic, Problem, SourceFile, Span, Sym};
use crate::config::{Args, Config};
use crate::devices::Selectors;
use crate::features::{Behaviour, Release};

/// The object's selectors, each with the path to its expression.
fn expressions(object: &Object) -> Vec<(String, Sym)> {
    let lists: Vec<(String, &[DeviceSelector])> = match (object, object.device_claim()) {
        (Object::DeviceClass(class), _) => vec![("spec".to_owned(), &class.spec.selectors)],
        (_, Some((path, claim))) => (claim.exact_requests(path).into_iter())
            .map(|(path, it)| (path, it.selectors.as_slice()))
            .collect(),
        _ => Vec::new(),
    };
    let mut all = Vec::new();
    for (path, selectors) in lists {
        for (index, selector) in selectors.iter().enumerate().filter(|it| it.1.cel.is_some()) {
            all.push((
                format!("{path}.selectors[{index}].cel.expression"),
                selector.expression(),
            ));
        }
    }
    all
}

/// One warning for each faulty expression, at the first object that has it.
pub(crate) fn selectors<'a>(
    objects: impl Iterator<Item = &'a Object>,
    files: &[SourceFile],
) -> Vec<Problem> {
    let (selectors, mut seen) = (Selectors::default(), FxHashSet::default());
    let mut warnings = Vec::new();
    for object in objects {
        for (path, expression) in expressions(object)
            .into_iter()
            .filter(|it| seen.insert(it.1))
        {
            let compiled = selectors.compile(expression);
            let Err(error) = &*compiled else { continue };
            let why = format!("compilation failed: {}", error.message);
            let mut field = FieldError::invalid(path, expression, why);
            field.hint.clone_from(&error.hint);
            let mut warning = explain(object, &field.into(), files);
            warning.message = match error.is_unsupported || object.metadata().is_stored() {
                true => format!(
                    "a selector of {} is not simulated: {}",
                    object.title(),
                    error.message
                ),
                false => format!("a real API server would refuse this: {}", warning.message),
            };
            warnings.push(warning.into());
        }
    }
    warnings
}

/// `taint_rules` are the DeviceTaintRules of the input: how many, and where the first is.
pub(crate) fn not_simulated(
    store: &Store,
    taint_rules: Option<(usize, Span)>,
    config: &Config,
    release: Release,
) -> Vec<Problem> {
    let mut warnings: Vec<Problem> = Vec::new();
    if let Some((count, first)) = taint_rules
        && release.has(Behaviour::DraDeviceTaints)
        && release.has(Behaviour::DraDeviceTaintRules)
    {
        let which = match count {
            1 => "this DeviceTaintRule is".to_owned(),
            _ => format!("this DeviceTaintRule and {} more are", count - 1),
        };
        let warning = format!("{which} not simulated, so pods may get devices that are tainted");
        let hint = "put the taint on the devices in their ResourceSlices";
        warnings.push(Diagnostic::warning(warning).at(first).hint(hint).into());
    }
    for quota in store.quotas.iter() {
        let name = quota.metadata.full_name();
        if let Some((key, _)) =
            (quota.spec.hard.iter()).find(|it| it.0.contains(".resource.k8s.io"))
        {
            let warning = Diagnostic::warning(format!(
                "ResourceQuota {name} limits {key}, which is not simulated; it could keep a pod's \
                 ResourceClaims from being made"
            ));
            let warning = warning.at(quota.metadata.span);
            warnings.push(warning.code(Code::Lint("counts devices")).about(name));
        }
    }
    let scores_devices = release.has(Behaviour::DraExtendedResource)
        && release.has(Behaviour::DraServedResourcesAreScored);
    for class in store.device_classes.iter().filter(|_| scores_devices) {
        let resource = class.spec.extended_resource_name;
        if is_scored(resource, config) {
            let warning = Diagnostic::warning(format!(
                "scoring {resource} by the devices of DeviceClass {} is not simulated: only a \
                 node's allocatable counts",
                class.metadata.name
            ));
            warnings.push(warning.at(class.metadata.span).into());
        }
    }
    warnings
}

fn is_scored(resource: Sym, config: &Config) -> bool {
    let mut all = config.profiles.iter().flat_map(|it| &it.args);
    all.any(|entry| {
        let resources = match &entry.args {
            Args::NodeResourcesFit(args) => &args.scoring_strategy.resources,
            Args::NodeResourcesBalancedAllocation(args) => &args.resources,
            _ => return false,
        };
        resources.iter().any(|it| it.name == resource)
    })
}
