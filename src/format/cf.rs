//! The attributes by which the CF conventions describe an array, in whatever format they come.
//! <https://cfconventions.org/cf-conventions/cf-conventions.html>

use crate::model::{Content, NamedAxis, Node, Section};

/// Gives an array the meaning of its attributes, and its axes these names.
pub fn annotated(mut node: Node, axis_names: &[Option<String>]) -> Node {
    let attribute = |name: &str| node.attribute(Section::Attributes, name);
    let text = |name: &str| Some(attribute(name)?.as_str()?.to_owned());
    // The units of packed values are those of what they would unpack to.
    let is_packed = attribute("scale_factor").or(attribute("add_offset")).is_some();
    let units = text("units").filter(|_| !is_packed);
    let long_name = text("long_name");
    let fill = attribute("_FillValue").or(attribute("missing_value")).and_then(|fill| fill.as_scalar().cloned());
    // A coordinate variable has the name of its dimension.
    let axes = axis_names.iter().map(|name| NamedAxis { name: name.clone(), coordinates: name.clone() }).collect();
    if let Content::Array(array) = &mut node.content {
        *array = array.clone().annotated(|annotations| {
            annotations.axes = axes;
            annotations.long_name = long_name;
            annotations.units = units;
            annotations.fill = fill.filter(|fill| fill.as_f64().is_some_and(f64::is_finite));
        });
    }
    node
}
