//! The ways into a comparison, and the bar that says what is compared and how exactly.

use yew::prelude::*;

use super::comparison;
use crate::Error;
use crate::engine::Place;
use crate::engine::jobs::Comparison;
use crate::model::FieldPath;
use crate::ui::controls::{checked_box, icon_button, select, text_box, typed_number};
use crate::ui::keys;
use crate::ui::opening::{FilePicker, Purpose, give};
use crate::ui::state::{Action, Store};
use crate::view::setting::{Change, Key, Setting};
use crate::web::local_files;

pub const SIDES: [&str; 2] = ["A", "B"];

/// For the header. It takes a drop of the file to compare with.
pub fn compare_button(store: &Store) -> Option<Html> {
    let documents = store.documents();
    let own = store.document()?;
    let running = comparison(store);
    let onclick = match running.clone() {
        Some(Comparison { places: [a, _], .. }) => leave_for(store, a),
        None => {
            let other = documents.iter().rposition(|document| *document != own).unwrap_or(0);
            let own = documents.iter().position(|document| *document == own).unwrap_or(0);
            // The file that was opened first is most likely the earlier one.
            let first = documents[own.min(other)].at(FieldPath::default());
            store.on(move |_| Action::Select(first.clone(), vec![keys::COMPARE.to(own.max(other))]))
        }
    };
    let store = store.clone();
    let ondrop = move |event: DragEvent| {
        event.prevent_default();
        let dropped = event.data_transfer().map(|transfer| local_files::hold_dropped(&transfer));
        give(&store, dropped.unwrap_or_default(), Purpose::Compare);
    };
    Some(html! {
        <button
            type="button" class="compare" title="Compare with another file or field, or drop a file here"
            aria-pressed={running.is_some().to_string()} {onclick} {ondrop}
        >{ "Compare" }</button>
    })
}

/// Ends the comparison and selects `place`.
pub fn leave_for(store: &Store, place: Place) -> Callback<MouseEvent> {
    let fields = [0, 1].map(|side| keys::FIELD.numbered(side).reset());
    let others = [keys::COMPARE.reset(), keys::RTOL.reset(), keys::ATOL.reset(), keys::CHANGES_ONLY.reset()];
    store.on(move |_| Action::Select(place.clone(), [&fields[..], &others].concat()))
}

pub fn setup_bar(store: &Store, Comparison { places, tolerance }: &Comparison) -> Html {
    let documents = store.documents();
    let files: Vec<_> =
        documents.iter().enumerate().map(|(number, file)| (number.to_string(), file.location.label())).collect();
    let number_of = |place: &Place| documents.iter().position(|file| *file == place.document).unwrap_or(0);
    let numbers = places.each_ref().map(number_of);
    let paths = places.each_ref().map(|place| place.path.clone());
    let compare = {
        let documents = documents.clone();
        store.on(move |(numbers, paths): ([usize; 2], [FieldPath; 2])| {
            let field =
                |side: usize| keys::FIELD.numbered(side).to(Some(paths[side].clone()).filter(|path| !path.is_root()));
            let changes: Vec<Change> = vec![keys::COMPARE.to(numbers[1]), field(0), field(1)];
            Action::Select(documents[numbers[0]].at(paths[0].clone()), changes)
        })
    };
    let side = |side: usize| {
        let edit = |change: fn(&mut usize, &mut FieldPath, &str)| {
            let paths = paths.clone();
            compare.reform(move |text: String| {
                let mut numbers = numbers;
                let mut paths = paths.clone();
                change(&mut numbers[side], &mut paths[side], &text);
                (numbers, paths)
            })
        };
        let on_file = edit(|number, _, text| *number = text.parse().unwrap_or(0));
        let on_field = edit(|_, path, text| *path = FieldPath::typed(text));
        html! {
            <span class="group">
                <strong>{ SIDES[side] }</strong>
                { select(&format!("File {}", SIDES[side]), &files, &numbers[side].to_string(), on_file) }
                { text_box("field", &format!("Field in {}", SIDES[side]), &paths[side].to_string(), on_field) }
            </span>
        }
    };
    let size_box = |label: &str, key: Key<f64>, size: f64| {
        let set = store.setter(move |size: f64| [key.to(Some(size).filter(|size| *size > 0.0))]);
        let on_enter = Callback::from(move |text: String| {
            match if text.trim().is_empty() { 0.0 } else { typed_number(&text)? } {
                ..0.0 => return Err(Error::Request("a tolerance cannot be negative".to_owned())),
                size => set.emit(size),
            }
            Ok(())
        });
        checked_box("number", label, &if size > 0.0 { size.to_text() } else { String::new() }, on_enter)
    };
    let swapped = ([numbers[1], numbers[0]], [paths[1].clone(), paths[0].clone()]);
    html! {
        <div class="toolbar setup">
            { side(0) }
            { icon_button("⇄", "Swap A and B", compare.reform(move |_| swapped.clone())) }
            { side(1) }
            <FilePicker text="Add a file as B" purpose={Purpose::Compare} />
            <span class="group" title="Numbers are equal if |A − B| ≤ atol + rtol × |B|">
                <span class="aside">{ "Tolerance" }</span>
                { size_box("rtol", keys::RTOL, tolerance.rtol) }
                { size_box("atol", keys::ATOL, tolerance.atol) }
            </span>
        </div>
    }
}
