//! Options that a program in another language gives as JSON.

use serde::de::DeserializeOwned;

/// A misspelt name is an error, where it would otherwise leave the default in force.
pub fn from_json<Options: DeserializeOwned>(json: &str) -> Result<Options, String> {
    // By way of a value, so that an error gives no place in a text that the user never saw.
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|error| format!("the options cannot be read: {error}, in {json:.200}"))?;
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path| _ = unknown.get_or_insert(path.to_string().replace("?.", ""));
    let parsed = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note));
    match (unknown, parsed) {
        (Some(name), _) => Err(format!("there is no option `{name}`. Check its spelling")),
        (None, parsed) => parsed.map_err(|error| format!("the options cannot be read: {error}")),
    }
}
