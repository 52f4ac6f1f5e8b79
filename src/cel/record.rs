//! The map that holds an object. Unlike the crate's own it is shared, not copied, when a loop
//! passes over it, it keeps its keys in order, and it knows which fields are unset.

use std::any::Any;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{CelInt, CelString, MAP_TYPE, Type};
use cel::common::value::{CowVal, StaticVal, Val};

use super::library::operators::equal;
use super::objects::Boxed;
use crate::base::Order;

#[derive(Debug)]
pub struct Field {
    key: CelString<'static>,
    value: Boxed<'static>,
    /// An unset field reads as its zero value, but fails has().
    pub is_set: bool,
}

impl Field {
    pub fn new(key: &str, value: Boxed<'static>) -> Self {
        Self {
            key: key.to_owned().into(),
            value,
            is_set: true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Lookup {
    #[default]
    AnyField,
    SetField,
    /// Any other key gives an empty record.
    AnyKey,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Sorted by key.
    fields: Arc<[Field]>,
    lookup: Lookup,
}

impl FromIterator<Field> for Record {
    fn from_iter<I: IntoIterator<Item = Field>>(fields: I) -> Self {
        Self::new(fields.into_iter().collect())
    }
}

impl Record {
    fn new(mut fields: Vec<Field>) -> Self {
        fields.order_by(|a, b| a.key.inner().cmp(b.key.inner()));
        Self {
            fields: fields.into(),
            lookup: Lookup::AnyField,
        }
    }

    pub fn with_every_key(mut self) -> Self {
        self.lookup = Lookup::AnyKey;
        self
    }

    /// What has() and `.?` look into.
    pub fn set_fields(&self) -> Self {
        let mut view = self.clone();
        if view.lookup == Lookup::AnyField {
            view.lookup = Lookup::SetField;
        }
        view
    }

    pub fn entries(&self) -> impl Iterator<Item = (&(dyn Val + 'static), &(dyn Val + 'static))> {
        (self.fields.iter()).map(|field| (&field.key as &dyn Val, field.value.as_ref()))
    }

    pub fn field(&self, key: &str) -> Option<&(dyn Val + 'static)> {
        let index = self.fields.binary_search_by(|it| it.key.inner().cmp(key));
        let field = &self.fields[index.ok()?];
        (field.is_set || self.lookup != Lookup::SetField).then_some(field.value.as_ref())
    }
}

impl StaticVal for Record {}

impl Val for Record {
    fn get_type(&self) -> &Type {
        &MAP_TYPE
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        equal(self, other).unwrap_or(false)
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl Container for Record {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok((key.downcast_ref::<CelString>()).is_some_and(|key| self.field(key).is_some()))
    }
}

impl Indexer for Record {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let Some(key) = key.downcast_ref::<CelString>() else {
            let key = super::reply::Reply::new(key).to_string();
            return Err(ExecutionError::NoSuchKey(key.into()));
        };
        match self.field(key) {
            Some(value) => Ok(CowVal::Borrowed(value)),
            None if self.lookup == Lookup::AnyKey => Ok(CowVal::owned(Self::default())),
            None => Err(ExecutionError::NoSuchKey(key.inner().to_owned().into())),
        }
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Boxed<'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

struct Keys<'b>(std::slice::Iter<'b, Field>);

impl<'b, 'v> traits::Iterator<'b, 'v> for Keys<'b> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        self.0.next().map(|field| &field.key as &dyn Val)
    }
}

impl Iterable for Record {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Keys(self.fields.iter()))
    }
}

impl Sizer for Record {
    fn size(&self) -> CelInt {
        (self.fields.len() as i64).into()
    }
}

impl Zeroer for Record {
    fn is_zero_value(&self) -> bool {
        self.fields.is_empty()
    }
}
