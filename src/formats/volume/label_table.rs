//! The table of label names in a NIfTI extension, in Caret's XML, as TotalSegmentator and Workbench write it.

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::formats::NamedValue;
use crate::text::composed;

/// Empty unless the extensions hold such a table. Tools disagree on its extension code, so it is known by its tag.
pub fn named_values(extensions: &[u8]) -> Vec<NamedValue> {
    let text = String::from_utf8_lossy(extensions);
    let Some(start) = text.find("<LabelTable") else { return Vec::new() };
    let (mut reader, mut values, mut key) = (Reader::from_str(&text[start..]), Vec::new(), None);
    loop {
        let name = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                key = tag.try_get_attribute("Key").ok().flatten().and_then(|key| key.value.parse::<u16>().ok());
                continue;
            }
            Ok(Event::CData(name)) => composed(name.trim()),
            Ok(Event::Text(name)) => composed(name.trim()),
            Ok(Event::End(tag)) if tag.name().0 == "LabelTable" => return values,
            Ok(Event::Eof) | Err(_) => return Vec::new(),
            _ => continue,
        };
        if let Some(value) = key.take_if(|_| !name.is_empty()).filter(|&value| value > 0) {
            values.push(NamedValue { name, layer: 0, value });
        }
    }
}
