//! Device selectors that do not compile, and what is not simulated about devices.

use rustc_hash::FxHashSet;

use super::refusals::explain;
use crate::api::{DeviceSelector, DeviceTaintRule, FieldError, Object, Store};
use crate::base::{Code, Diagnostic, Problem, SourceFile, Sym};
use crate::config::{Args, Config};
use crate::devices::{Selectors, has_taint_rules};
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

/// The rules that do not do all that they say.
pub(crate) fn taint_rules(rules: &[DeviceTaintRule], release: Release) -> Vec<Problem> {
    let selectors = Selectors::default();
    let warn = |rule: &DeviceTaintRule| {
        let (name, wanted) = (rule.metadata.name, &rule.spec.device_selector);
        let uses_cel = !wanted.device_class_name.is_empty() || !wanted.selectors.is_empty();
        let mut compiled = wanted
            .selectors
            .iter()
            .map(|it| selectors.compile(it.expression()));
        let (why, detail) = if !has_taint_rules(release) {
            let gates = "it needs DRADeviceTaints, and from 1.35 DRADeviceTaintRules too";
            (
                "taints nothing, since its feature gate is off",
                gates.to_owned(),
            )
        } else if uses_cel && !release.has(Behaviour::DraTaintRulesHaveSelectors) {
            let since = "from 1.35 a rule has no deviceClassName and no selectors";
            ("selects by driver, pool and device alone", since.to_owned())
        } else {
            let error = compiled.find_map(|it| Some(it.as_ref().as_ref().err()?.message.clone()));
            (
                "is taken to taint nothing, since a selector does not compile here",
                error?,
            )
        };
        let warning = Diagnostic::warning(format!("DeviceTaintRule {name} {why}")).at(rule.span);
        Some(warning.hint(detail).code(Code::Lint(why)).about(name))
    };
    rules.iter().filter_map(warn).collect()
}

pub(crate) fn not_simulated(store: &Store, config: &Config, release: Release) -> Vec<Problem> {
    let mut warnings: Vec<Problem> = Vec::new();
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
