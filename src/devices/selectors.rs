//! Device selectors, each compiled once and asked once about each device.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::api::{DeviceAttributeValue, ResourceSlice};
use crate::base::{Sym, sym};
use crate::cel::device::{CompileError, DeviceAttribute, DeviceSelector, DeviceVariable};
use crate::cluster::PoolDevice;

pub(crate) type Compiled = Rc<Result<DeviceSelector, CompileError>>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum SelectorError {
    /// What follows "selector #0: " in upstream's message.
    Failed(Sym),
    /// Kubernetes may accept the selector, but it uses what schedlab's CEL lacks.
    Unsupported(Sym),
}

#[derive(Default)]
pub(crate) struct Selectors {
    compiled: RefCell<FxHashMap<Sym, Compiled>>,
    /// By the slice's address, which the entry keeps from being used again.
    slices: RefCell<FxHashMap<*const ResourceSlice, SliceVerdicts>>,
}

struct SliceVerdicts {
    _slice: Rc<ResourceSlice>,
    variables: Vec<OnceCell<DeviceVariable>>,
    /// By expression, and then by device.
    verdicts: FxHashMap<Sym, Vec<Option<Result<bool, SelectorError>>>>,
}

impl Selectors {
    pub fn compile(&self, expression: Sym) -> Compiled {
        let mut compiled = self.compiled.borrow_mut();
        let compile = || Rc::new(DeviceSelector::compile(&expression));
        compiled.entry(expression).or_insert_with(compile).clone()
    }

    pub fn matches(&self, expression: Sym, device: &PoolDevice) -> Result<bool, SelectorError> {
        let (mut slices, count) = (self.slices.borrow_mut(), device.slice.spec.devices.len());
        let known = (slices.entry(Rc::as_ptr(&device.slice))).or_insert_with(|| SliceVerdicts {
            _slice: device.slice.clone(),
            variables: vec![OnceCell::new(); count],
            verdicts: FxHashMap::default(),
        });
        let verdicts = (known.verdicts.entry(expression)).or_insert_with(|| vec![None; count]);
        *verdicts[device.index].get_or_insert_with(|| {
            let variable = known.variables[device.index].get_or_init(|| device.variable());
            let failed =
                |stage, why: &str| SelectorError::Failed(sym(&format!("CEL {stage} error: {why}")));
            match &*self.compile(expression) {
                Ok(selector) => selector
                    .matches(variable)
                    .map_err(|it| failed("runtime", &it)),
                Err(error) if error.is_unsupported => {
                    Err(SelectorError::Unsupported(sym(&error.message)))
                }
                Err(error) => Err(failed("compile", &error.message)),
            }
        })
    }
}

impl PoolDevice {
    /// The `device` that selectors are asked about.
    pub(crate) fn variable(&self) -> DeviceVariable {
        let device = self.device();
        let attributes = device.attributes.iter();
        DeviceVariable::new(
            &self.id.driver,
            attributes.filter_map(|(name, value)| Some((name.as_str(), typed(value)?))),
            (device.capacity.iter()).map(|(name, it)| (name.as_str(), it.value)),
            device.allow_multiple_allocations,
        )
    }

    /// `name` has a domain, as in a constraint. The device may leave out that of its driver.
    pub(crate) fn attribute(&self, name: Sym) -> Option<DeviceAttribute> {
        let attributes = &self.device().attributes;
        let in_own_domain = || {
            let short = name
                .strip_prefix(self.id.driver.as_str())?
                .strip_prefix('/')?;
            Some(attributes.iter().find(|(it, _)| *it == short)?.1)
        };
        typed(attributes.get(name).or_else(in_own_domain)?)
    }
}

fn typed(value: &DeviceAttributeValue) -> Option<DeviceAttribute> {
    (value.int.map(DeviceAttribute::Int))
        .or(value.bool.map(DeviceAttribute::Bool))
        .or(value.string.map(DeviceAttribute::String))
        .or(value.version.map(DeviceAttribute::Version))
}
