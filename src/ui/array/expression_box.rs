//! The box that says what is in view, and takes a slice or any expression.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::analysis::expr::Expr;
use crate::engine::Place;
use crate::engine::jobs::DescribeValue;
use crate::model::Slice;
use crate::part::part;
use crate::ui::controls::{icon_button, input_value};
use crate::ui::hooks::use_task;
use crate::ui::keys;
use crate::ui::state::{Store, use_store};
use crate::view::{Framing, presets};
use crate::web::pool;
use crate::{Error, Result};

const LABEL: &str = "Slice or NumPy expression in x";

#[derive(Clone, PartialEq, Properties)]
pub struct ExpressionBoxProps {
    pub place: Place,
    pub text: String,
    /// Of what is in view, unless the link's own expression is at fault.
    #[prop_or_default]
    pub framing: Option<Rc<Framing>>,
    #[prop_or_default]
    pub error: Option<Error>,
    /// Or else only a slice.
    pub takes_any: bool,
}

/// Nothing changes until the text is known to be sound, so after a mistake the last good picture stays.
#[component]
pub fn ExpressionBox(props: &ExpressionBoxProps) -> Html {
    let store = use_store();
    let input = use_node_ref();
    // Each with the time of its entry, so that the same text can be entered again.
    let typed = use_state(|| None::<(String, f64)>);
    let outcome = use_task((*typed).clone(), |(text, _), _| {
        let arguments = (store.clone(), props.clone(), text);
        type Take = fn((Store, ExpressionBoxProps, String)) -> futures::future::LocalBoxFuture<'static, Result<()>>;
        let take = part!("page", menus, Take, |(store, props, text)| Box::pin(take(store, props, text)));
        async move { take.await?(arguments).await }
    });
    use_effect_with((props.text.clone(), outcome.is_final), {
        let input = input.clone();
        let typed = typed.setter();
        move |(text, _)| {
            input.cast::<HtmlInputElement>().inspect(|input| input.set_value(text));
            typed.set(None);
        }
    });
    let error = outcome.error.as_ref().or(props.error.as_ref());
    let onchange = {
        let typed = typed.setter();
        move |event: Event| typed.set(Some((input_value(&event), event.time_stamp())))
    };
    let has_expression = props.takes_any && store.get(&keys::EXPR).is_some();
    let settings = store.settings().clone();
    let reset = store.setter(move |_| presets::starting_from(&Expr::X, &settings));
    html! {
        <>
            <span class="expression">
                <input
                    ref={input} type="text" aria-label={LABEL} title={LABEL} placeholder="x[0].mean(axis=1)" spellcheck="false"
                    autocomplete="off" autocapitalize="off" aria-invalid={error.map(|_| "true")} {onchange}
                />
                if has_expression { { icon_button("×", "Back to the field itself", reset) } }
            </span>
            { error.map(refusal).unwrap_or_default() }
        </>
    }
}

fn refusal(error: &Error) -> Html {
    let Error::InExpression { text, bytes, cause } = error.cause() else {
        return html! { <p class="refusal mistake" role="alert">{ error.to_string() }</p> };
    };
    let part = |range: std::ops::Range<usize>| text.get(range).unwrap_or_default();
    html! {
        <p class="refusal mistake" role="alert">
            <code>{ part(0..bytes.start) }<mark>{ part(bytes.clone()) }</mark>{ part(bytes.end..text.len()) }</code>
            { " " }{ cause }
        </p>
    }
}

async fn take(
    store: Store,
    ExpressionBoxProps { place, framing, takes_any, .. }: ExpressionBoxProps,
    text: String,
) -> Result<()> {
    let text = match text.trim() {
        "" => "x".to_owned(),
        index if index.starts_with('[') => format!("x{index}"),
        index if index.parse::<Slice>().is_ok() => format!("x[{index}]"),
        other => other.to_owned(),
    };
    let description = pool().run(&DescribeValue { place, text }).await?;
    let shape = &description.outline.shape;
    if shape.contains(&0) {
        return Err(Error::Request("that has no cells".to_owned()));
    }
    let typed = &description.derivation.expr;
    let settings = store.settings();
    let changes = framing
        .map_or_else(|| presets::starting_from(typed, settings), |framing| framing.showing(typed, shape, settings));
    if !takes_any && changes.iter().any(|(name, text)| *name == keys::EXPR.name() && text.is_some()) {
        return Err(Error::Request("a comparison takes only a slice".to_owned()));
    }
    store.set(changes);
    Ok(())
}
