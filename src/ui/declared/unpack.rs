//! The control that unpacks an array of bytes whose file does not say how they are packed.

use yew::prelude::*;

use super::settings::{unpacking, unpackings};
use crate::engine::jobs::Description;
use crate::human;
use crate::model::{DType, FieldPath, IntType, Kind};
use crate::schema::Unpacking;
use crate::ui::controls::{button, select, text_box};
use crate::ui::state::Store;
use crate::view::setting::Setting;

pub fn offer(store: &Store, path: &FieldPath, description: &Description) -> Option<Html> {
    let array = description.array.as_ref().filter(|_| description.outline.kind == Kind::Array)?;
    let is_bytes = matches!(array.dtype, DType::Int(IntType::U8 | IntType::I8)) && array.annotations.bits.is_none();
    let all = [unpackings(store), vec![Unpacking { path: path.clone(), bits: 1, shape: Vec::new() }]].concat();
    let unpack = store.setter(move |_| unpacking(all.clone()));
    (is_bytes && !array.shape.is_empty())
        .then(|| button("Unpack bits", "Read each row of bytes as packed values", unpack))
}

pub fn controls(store: &Store, path: &FieldPath) -> Option<Html> {
    let all = unpackings(store);
    let place = all.iter().position(|unpacking| unpacking.path == *path)?;
    let editor = |edit: fn(&mut Vec<Unpacking>, usize, &str)| {
        let all = all.clone();
        store.setter(move |text: String| {
            let mut all = all.clone();
            edit(&mut all, place, &text);
            unpacking(all)
        })
    };
    let set_bits = editor(|all, place, text| all[place].bits = text.parse().unwrap_or(1));
    let set_shape = editor(|all, place, text| {
        all[place].shape =
            text.split(|sign: char| !sign.is_ascii_digit()).filter_map(|length| length.parse().ok()).collect();
    });
    let undo = editor(|all, place, _| _ = all.remove(place));
    let widths: Vec<_> = (1..=32).map(|bits| (bits.to_string(), human::counted(bits, "bit"))).collect();
    Some(html! {
        <div class="actions">
            { "Unpack as" }
            { select("Bits a value", &widths, &all[place].bits.to_string(), set_bits) }
            { "and shape" }
            { text_box("unpacked-shape", "Shape of a row", &all[place].shape.to_text(), set_shape) }
            { button("Show the bytes", "", undo.reform(|_| String::new())) }
        </div>
    })
}
