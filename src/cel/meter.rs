//! Bounds the work of one evaluation, for which the `cel` crate has no budget of its own. A step is
//! about one value read or one operator applied. Whatever can grow its input pays before it does.

use std::cell::Cell;

use cel::ExecutionError;
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;

use super::record::Record;

pub const BYTES_PER_STEP: u64 = 16;

thread_local! {
    /// The steps spent and the steps allowed. The crate's functions are plain pointers, which
    /// cannot carry them.
    static METER: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

/// The result of `evaluate`, and what it cost. A cost above `limit` voids the result.
pub fn metered<T>(limit: u64, evaluate: impl FnOnce() -> T) -> (T, u64) {
    METER.set((0, limit));
    (evaluate(), METER.get().0)
}

pub fn spend(cost: u64) -> Result<(), ExecutionError> {
    let (spent, limit) = METER.get();
    let spent = spent.saturating_add(cost).min(limit + 1);
    METER.set((spent, limit));
    if spent > limit {
        Err(ExecutionError::function_error("cost", "over budget"))
    } else {
        Ok(())
    }
}

/// For work that grows with both of two lengths in bytes.
pub fn spend_on_product(a: usize, b: usize) -> Result<(), ExecutionError> {
    spend((a as u64).saturating_mul(b as u64) / BYTES_PER_STEP)
}

/// Pays for copying a value. A record is shared, so it costs one step.
pub fn pay_for(value: &dyn Val) -> Result<(), ExecutionError> {
    pay(value, false)
}

/// Pays for visiting all that is in a value.
pub fn pay_in_full(value: &dyn Val) -> Result<(), ExecutionError> {
    pay(value, true)
}

/// Stops counting as soon as the budget is gone.
fn pay(value: &dyn Val, in_full: bool) -> Result<(), ExecutionError> {
    let text = (value.downcast_ref::<CelString>()).map(|text| text.inner().len());
    let bytes = text.or_else(|| Some(value.downcast_ref::<CelBytes>()?.inner().len()));
    spend(1 + bytes.unwrap_or(0) as u64 / BYTES_PER_STEP)?;
    let entry = |key, item| pay(key, in_full).and_then(|()| pay(item, in_full));
    if bytes.is_some() {
        Ok(())
    } else if let Some(record) = value.downcast_ref::<Record>() {
        (record.entries().take_while(|_| in_full)).try_for_each(|(key, item)| entry(key, item))
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        (list.iter()).try_for_each(|item| pay(item.as_ref(), in_full))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        (map.inner().iter()).try_for_each(|(key, item)| entry(key.inner(), item.as_ref()))
    } else {
        let inner = (value.downcast_ref::<CelOptional>()).and_then(|optional| optional.inner());
        inner.map_or(Ok(()), |inner| pay(inner, in_full))
    }
}
