use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_yarnspinner::{default_impl::MemoryVariableStorage, prelude::*};
use serde::{Deserialize, Serialize};

/// The variables that all scripts share. It is a serde value, for a game's save file. To load one, insert
/// it, and then the saved [`Script`](crate::Script)s.
#[derive(Debug, Default, Deserialize, Resource, Serialize)]
#[serde(
    from = "BTreeMap<String, YarnValue>",
    into = "BTreeMap<String, YarnValue>"
)]
pub struct ScriptVariables(pub(crate) MemoryVariableStorage);

impl ScriptVariables {
    /// The value of a variable such as `$has_key`.
    pub fn get(&self, name: &str) -> Option<YarnValue> {
        self.0.get(name).ok()
    }

    /// Sets a variable. Its name must start with `$`.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<YarnValue>) {
        if let Err(cause) = self.0.set(name.into(), value.into()) {
            error!("{cause}");
        }
    }
}

/// A copy, which no running script changes.
impl Clone for ScriptVariables {
    fn clone(&self) -> Self {
        BTreeMap::from_iter(self.0.variables()).into()
    }
}

impl From<BTreeMap<String, YarnValue>> for ScriptVariables {
    fn from(values: BTreeMap<String, YarnValue>) -> Self {
        let mut variables = Self::default();
        (values.into_iter()).for_each(|(name, value)| variables.set(name, value));
        variables
    }
}

impl From<ScriptVariables> for BTreeMap<String, YarnValue> {
    fn from(variables: ScriptVariables) -> Self {
        Self::from_iter(variables.0.variables())
    }
}
