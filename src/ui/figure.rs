//! "Figure": the plots on screen as one picture for a slide or a paper.

mod dialog;

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use self::dialog::{FigureDialog, FigureDialogProps};
use super::controls::assign;
use super::deferred::deferred;
use crate::engine::Place;
use crate::view::plot::Plot;

/// With its caption.
type Shown = Option<(&'static str, Rc<dyn Plot>)>;

thread_local! {
    // They are read only on a click, so they are no state.
    static PLOTS: RefCell<Vec<Rc<RefCell<Shown>>>> = RefCell::default();
}

/// Makes a plot part of the figure, for as long as the component is there.
#[hook]
pub fn use_figure(shown: Shown) {
    let slot = use_mut_ref(|| None);
    *slot.borrow_mut() = shown;
    use_effect_with((), move |()| {
        PLOTS.with_borrow_mut(|all| all.push(slot.clone()));
        move || PLOTS.with_borrow_mut(|all| all.retain(|own| !Rc::ptr_eq(own, &slot)))
    });
}

fn plots() -> Vec<(String, Rc<dyn Plot>)> {
    PLOTS.with_borrow(|all| {
        all.iter().filter_map(|slot| slot.borrow().clone()).map(|(caption, plot)| (caption.to_owned(), plot)).collect()
    })
}

#[derive(PartialEq, Properties)]
pub struct FigureButtonProps {
    pub place: Place,
}

/// The style sheet hides it where there is no plot.
#[component]
pub fn FigureButton(FigureButtonProps { place }: &FigureButtonProps) -> Html {
    let is_open = use_state(|| false);
    let dialog = || {
        let props = FigureDialogProps { place: place.clone(), close: assign(&is_open, false) };
        deferred!(figure, FigureDialogProps, |props| html! { <FigureDialog ..props /> }, props)
    };
    html! {
        <>
            <button type="button" class="for-plots" title="Save or copy this plot as a figure" onclick={assign(&is_open, true)}>{ "Figure" }</button>
            if *is_open { { dialog() } }
        </>
    }
}
