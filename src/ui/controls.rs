//! Small pieces of markup that many views use. They are functions, since a component costs far more code.

use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::state::Store;
use crate::engine::Place;
use crate::model::FieldPath;
use crate::view::setting::{Choice, Key, Setting};
use crate::{Error, Result};

/// A deeper path is shown by its end.
const MAX_CRUMBS: usize = 10;

/// A refusal, with the name of the file. The error names the field.
pub fn alert(place: &Place, error: &Error) -> Html {
    html! {
        <div class="alert" role="alert">
            <strong>{ place.document.location.label() }</strong>{ ": " }{ error.to_string() }
            { super::remote::remedies(&place.document.location, error) }
        </div>
    }
}

pub fn button(text: &str, title: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" title={(!title.is_empty()).then(|| title.to_owned())} {onclick}>{ text }</button> }
}

/// A button that looks like a link.
pub fn link(text: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="link" {onclick}>{ text }</button> }
}

/// A button that shows only a sign, and is named by `label`.
pub fn icon_button(sign: &str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    let label = label.to_owned();
    html! { <button type="button" class="icon" aria-label={label.clone()} title={label} {onclick}>{ sign }</button> }
}

pub fn toggle(text: &str, is_on: bool, on_toggle: Callback<bool>) -> Html {
    html! {
        <button type="button" aria-pressed={is_on.to_string()} onclick={on_toggle.reform(move |_| !is_on)}>{ text }</button>
    }
}

/// A toggle that is kept under `key`, and is off by default.
pub fn switch(store: &Store, text: &str, key: Key<bool>) -> Html {
    toggle(text, store.get(&key) == Some(true), store.setter(move |is_on: bool| [key.to(is_on.then_some(true))]))
}

/// A menu of values, each with its name. `label` names it for screen readers and in a tooltip.
pub fn select(label: &str, options: &[(String, String)], chosen: &str, on_choose: Callback<String>) -> Html {
    let shown = chosen.to_owned();
    let onchange = on_choose.reform(move |event: Event| {
        let menu: HtmlSelectElement = event.target_unchecked_into();
        let wished = menu.value();
        // A wish that does not fit the data changes nothing, and then the menu must not show it.
        menu.set_value(&shown);
        wished
    });
    let option = |(value, name): &(String, String)| html! { <option value={value.clone()} selected={value == chosen}>{ name }</option> };
    // Once a user has chosen, a browser ignores `selected`; a new key makes new options.
    html! {
        <select aria-label={label.to_owned()} title={label.to_owned()} {onchange}>
            <key={chosen}>{ for options.iter().map(option) }</>
        </select>
    }
}

/// A menu of a [`Choice`] that is kept under `key`.
pub fn choose<T: Choice>(store: &Store, label: &str, key: Key<T>, chosen: T) -> Html {
    let options: Vec<_> = T::OPTIONS.iter().map(|(_, word, name)| ((*word).to_owned(), (*name).to_owned())).collect();
    let name = key.name();
    select(label, &options, &chosen.to_text(), store.setter(move |word| [(name.clone(), Some(word))]))
}

/// A text box that reports its text on Enter or on leaving it.
pub fn text_box(class: &'static str, label: &str, text: &str, on_enter: Callback<String>) -> Html {
    checked_box(
        class,
        label,
        text,
        Callback::from(move |text| {
            on_enter.emit(text);
            Ok(())
        }),
    )
}

/// The same, for text that may be refused. That then stays in the box, beside the reason.
pub fn checked_box(class: &'static str, label: &str, text: &str, on_enter: Callback<String, Result<()>>) -> Html {
    html! { <TextBox {class} label={label.to_owned()} text={text.to_owned()} {on_enter} /> }
}

/// A finite number, with a point or an exponent, or as a percentage.
pub fn typed_number(text: &str) -> Result<f64> {
    let text = text.trim().replace('−', "-");
    let number = match text.strip_suffix('%') {
        Some(percent) => f64::from_text(percent.trim_end()).map(|percent| percent / 100.0),
        None => f64::from_text(&text),
    };
    let advice =
        if text.contains(',') { "write one number, with a point for decimals" } else { "that is not a number" };
    number.ok_or_else(|| Error::Request(advice.to_owned()))
}

#[derive(PartialEq, Properties)]
struct TextBoxProps {
    class: &'static str,
    label: String,
    text: String,
    on_enter: Callback<String, Result<()>>,
}

/// The value is set only when it changes, or each render would wipe out what is being typed.
#[component]
fn TextBox(TextBoxProps { class, label, text, on_enter }: &TextBoxProps) -> Html {
    let input = use_node_ref();
    let refusal = use_state_eq(|| None::<Error>);
    use_effect_with((input.clone(), text.clone()), {
        let refusal = refusal.setter();
        move |(input, text)| {
            input.cast::<HtmlInputElement>().inspect(|input| input.set_value(text));
            refusal.set(None);
        }
    });
    let onchange = {
        let on_enter = on_enter.clone();
        let refusal = refusal.setter();
        move |event: Event| refusal.set(on_enter.emit(input_value(event)).err())
    };
    html! {
        <>
            <input
                ref={input} type="text" class={*class} aria-label={label.clone()} title={label.clone()} aria-invalid={refusal.is_some().then_some("true")}
                placeholder={label.clone()} spellcheck="false" autocomplete="off" {onchange}
            />
            if let Some(refusal) = &*refusal { <span class="refusal" role="alert">{ refusal.to_string() }</span> }
        </>
    }
}

pub fn input_value<E: AsRef<Event>>(event: E) -> String {
    event.as_ref().target().map(|input| input.unchecked_into::<HtmlInputElement>().value()).unwrap_or_default()
}

/// The way from `top` down to `path`. Each step but the last is a link, which does what `go_to` gives for it.
pub fn breadcrumbs(top: &str, path: &FieldPath, go_to: &dyn Fn(FieldPath) -> Callback<MouseEvent>) -> Html {
    let last = path.keys().len();
    let crumb = |(depth, name): (usize, &str)| {
        let name = if name.is_empty() { "\"\"" } else { name };
        match depth {
            _ if depth == last => html! { <span>{ name }</span> },
            1 if depth + MAX_CRUMBS <= last => html! { <i>{ "… ›" }</i> },
            2.. if depth + MAX_CRUMBS <= last => Html::default(),
            _ => html! { <>{ link(name, go_to(path.ancestor(depth))) }<i aria-hidden="true">{ "›" }</i></> },
        }
    };
    html! { <h1>{ for std::iter::once(top).chain(path.keys().iter().map(String::as_str)).enumerate().map(crumb) }</h1> }
}

/// A callback that gives a state this value.
pub fn assign<T: Clone + 'static, E>(state: &UseStateHandle<T>, value: T) -> Callback<E> {
    let setter = state.setter();
    Callback::from(move |_| setter.set(value.clone()))
}
