//! The page with nothing open.

use yew::prelude::*;

use super::opening::pick;
use super::remote::UrlBox;
use super::state::use_store;
use crate::link;

/// Each line is a sample's file, the field to open on, its title and its description, with tabs between them.
const SAMPLES: &str = include_str!("../../www/samples/index.tsv");

#[component]
pub fn Welcome() -> Html {
    let store = use_store();
    let awaited = store.awaited();
    let names = counted_names(&awaited);
    let sample = |line: &str| {
        let [file, path, title, description] = line.split('\t').collect::<Vec<_>>()[..] else { return None };
        let href = link::format(&[
            (link::key::SRC.to_owned(), format!("samples/{file}")),
            (link::key::PATH.to_owned(), path.to_owned()),
        ]);
        Some(
            html! { <li><a {href}><strong>{ title }</strong><span>{ description }</span><code>{ file }</code></a></li> },
        )
    };
    html! {
        <main class="welcome">
            <div class="drop-target">
                if awaited.is_empty() {
                    <h1>{ "Drop an archive of arrays anywhere" }</h1>
                    <p>{ "See its fields, pictures, exact values and metadata at once. Nothing is uploaded, and any size opens." }</p>
                } else {
                    <h1>{ format!("Drop {} to see this view", names.join(" and ")) }</h1>
                    <p>{ "This link holds a view of a local file, but not the file itself." }</p>
                    if names.len() < awaited.len() {
                        <p>{ "Files of one name are told apart by their contents. If all have changed, drop them in their old order." }</p>
                    }
                }
                if let Some(schema) = super::declared::schema(&store) {
                    <p>{ format!("It will be checked against {}.", schema.location.name()) }</p>
                }
                <div class="actions">
                    <button type="button" class="primary" onclick={|_| pick(false)}>{ "Choose files" }</button>
                    <button type="button" onclick={|_| pick(true)}>{ "Choose a folder" }</button>
                </div>
                <UrlBox />
                <p class="formats">
                    { "ZANJ · NumPy .npy and .npz · JSON and JSON Lines · Zarr · safetensors · PyTorch · pickle · TensorFlow · YAML · xtructure · any zip or folder of these" }
                </p>
            </div>
            <h2>{ "Or try a sample" }</h2>
            <ul class="samples">{ for SAMPLES.lines().filter_map(sample) }</ul>
        </main>
    }
}

/// Each name once, as in `a.npz` or `b.npz (2 files)`.
fn counted_names(names: &[&str]) -> Vec<String> {
    let counted = |name: &str| match names.iter().filter(|other| **other == name).count() {
        1 => name.to_owned(),
        count => format!("{name} ({count} files)"),
    };
    (0..).zip(names).filter(|(at, name)| !names[..*at].contains(name)).map(|(_, name)| counted(name)).collect()
}
