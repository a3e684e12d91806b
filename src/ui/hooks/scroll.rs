//! Scrolling through any number of equal items, of which only those in view exist.
//!
//! Browsers cap an element's size. Past the cap the scroll bar maps onto the items in proportion, while the wheel
//! and the keys still move item by item.
//!
//! The element that scrolls has the class `scroller`, and holds a [`Scroll::frame`].

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::{use_event, use_size};

/// Well under Firefox's cap of 17 million pixels, the lowest, even when the page is zoomed.
const MAX_EXTENT: f64 = 4e6;
const WHEEL_LINE: f64 = 24.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Across,
    Down,
}

/// How many items there are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub items: u64,
    /// Until then, a place beyond the last item is kept, since it may come back.
    pub is_final: bool,
}

impl From<u64> for Count {
    fn from(items: u64) -> Self {
        Self { items, is_final: true }
    }
}

#[derive(Clone)]
pub struct Scroll {
    pub node: NodeRef,
    direction: Direction,
    pub count: u64,
    is_counted: bool,
    item: f64,
    header: f64,
    /// The size of the view, in pixels.
    pub view: f64,
    /// In items, and the element's own scroll offset when that was set.
    position: Rc<Cell<(f64, i32)>>,
    redraw: UseForceUpdateHandle,
}

/// `item` is the size of each item and `header` that of anything fixed before them, in pixels.
#[hook]
pub fn use_scroll(node: &NodeRef, direction: Direction, count: Count, item: f64, header: f64) -> Scroll {
    let scroll = Scroll {
        node: node.clone(),
        direction,
        count: count.items,
        is_counted: count.is_final,
        item,
        header,
        view: use_size(node)[direction as usize],
        position: use_memo((), |()| Cell::default()),
        redraw: use_force_update(),
    };
    use_event(node, "scroll", {
        let scroll = scroll.clone();
        move |_: Event| {
            let offset = scroll.offset();
            if offset != scroll.position.get().1 {
                scroll.position.set((scroll.position_at(offset.into()), offset));
                scroll.redraw.force_update();
            }
        }
    });
    use_event(node, "wheel", {
        let scroll = scroll.clone();
        move |event: WheelEvent| {
            let deltas = if event.shift_key() {
                [event.delta_x() + event.delta_y(), 0.0]
            } else {
                [event.delta_x(), event.delta_y()]
            };
            let delta = deltas[direction as usize] * if event.delta_mode() == 0 { 1.0 } else { WHEEL_LINE };
            if scroll.is_scaled() && !event.ctrl_key() && delta.abs() >= deltas[1 - direction as usize].abs() {
                event.prevent_default();
                scroll.move_to(scroll.first() + delta / scroll.item);
            }
        }
    });
    // The same items stay in view when their number changes.
    use_effect_with(count, {
        let scroll = scroll.clone();
        move |count| scroll.set_position(if count.is_final { scroll.first() } else { scroll.position.get().0 })
    });
    scroll
}

/// Keeps a view that is at the end of a list there as the list grows. `list` tells one list from another.
/// While a list fits in the view, that view is at both ends, so it follows only if new items `come_last`.
#[hook]
pub fn use_following_end<L: PartialEq + 'static>(scroll: &Scroll, list: L, come_last: bool) {
    // The last final count, and the position from which its end was in view.
    let known = use_memo(list, |_| Cell::new(None::<(u64, f64)>));
    let scroll = scroll.clone();
    use_effect(move || {
        if !scroll.is_counted || scroll.view == 0.0 {
            return;
        }
        let mut end = scroll.last_position();
        match known.get() {
            // A notice above the list takes some of the view for a while, and moves the end.
            Some((count, earlier)) if count == scroll.count => end = end.min(earlier),
            Some((_, earlier)) if scroll.first() > earlier - 1.0 && (earlier > 0.0 || come_last) => scroll.move_to(end),
            _ => {}
        }
        known.set(Some((scroll.count, end)));
    });
}

/// Brings an item into view once for each `reason`, as soon as its `index` is known.
#[hook]
pub fn use_revealing<R: PartialEq + 'static>(scroll: &Scroll, reason: R, index: Option<u64>) {
    let is_due = use_memo(reason, |_| Cell::new(true));
    let scroll = scroll.clone();
    use_effect(move || {
        if let Some(index) = index.filter(|_| scroll.view > 0.0 && is_due.replace(false)) {
            scroll.reveal(index);
        }
    });
}

/// For a scroller with no cursor of its own. Past the cap, the browser's own steps would leap over items.
#[hook]
pub fn use_scroll_keys(scroll: &Scroll) {
    let node = &scroll.node;
    let scroll = scroll.clone();
    use_event(node, "keydown", move |event: KeyboardEvent| {
        let items = match event.key().as_str() {
            _ if !scroll.is_scaled() || event.target_dyn_into::<HtmlInputElement>().is_some() => return,
            "ArrowDown" => 1.0,
            "ArrowUp" => -1.0,
            "PageDown" => scroll.page() as f64,
            "PageUp" => -(scroll.page() as f64),
            _ => return,
        };
        event.prevent_default();
        scroll.move_to(scroll.first() + items);
    });
}

impl Scroll {
    /// An extent to scroll over, and a window that sticks to the view and holds the `items`. They are to be shifted by
    /// the CSS variable `--down`, and by `--across` if they scroll that way too.
    pub fn frame(&self, across: Option<&Self>, items: Html) -> Html {
        let mut extent = String::new();
        let mut window = String::new();
        for scroll in across.into_iter().chain([self]) {
            let (side, way) = [("width", "across"), ("height", "down")][scroll.direction as usize];
            extent += &format!("{side}: {}px;", scroll.extent());
            window += &format!("{side}: {}px; --{way}: -{}px;", scroll.view.min(scroll.extent()), scroll.shift());
        }
        html! { <div class="extent" style={extent}><div class="window" style={window}>{ items }</div></div> }
    }

    pub fn visible(&self) -> Range<u64> {
        self.first() as u64..((self.first() + self.in_view()).ceil() as u64).min(self.count)
    }

    /// How many pixels of the first visible item are out of view.
    fn shift(&self) -> f64 {
        (self.first().fract() * self.item).round()
    }

    fn extent(&self) -> f64 {
        (self.count as f64 * self.item + self.header).min(MAX_EXTENT)
    }

    /// How many whole items a page key moves by.
    pub fn page(&self) -> u64 {
        (self.in_view() as u64).max(1)
    }

    /// Scrolls no more than it must to show the item, unless that is far away: then it goes to the middle.
    pub fn reveal(&self, index: u64) {
        let index = index as f64;
        let first = self.first();
        let in_view = self.in_view();
        if in_view == 0.0 {
            return;
        }
        let nearest = first.max(index + 1.0 - in_view).min(index);
        self.move_to(if (nearest - first).abs() > in_view { (index - in_view / 2.0).ceil() } else { nearest });
    }

    /// Puts the item at `position` first.
    pub fn move_to(&self, position: f64) {
        self.set_position(position.clamp(0.0, self.last_position()));
    }

    fn set_position(&self, position: f64) {
        let before = self.position.get().0;
        let first = position.min(self.last_position());
        let offset = if first > 0.0 { first / self.last_position() * self.travel() } else { 0.0 };
        match (self.node.cast::<Element>(), self.direction) {
            (Some(element), Direction::Across) => element.set_scroll_left(offset.round() as i32),
            (Some(element), Direction::Down) => element.set_scroll_top(offset.round() as i32),
            (None, _) => {}
        }
        self.position.set((position, self.offset()));
        if position != before {
            self.redraw.force_update();
        }
    }

    fn position_at(&self, offset: f64) -> f64 {
        if offset >= self.travel() - 1.0 {
            self.last_position()
        } else if self.is_scaled() {
            offset / self.travel() * self.last_position()
        } else {
            offset / self.item
        }
    }

    fn first(&self) -> f64 {
        self.position.get().0.min(self.last_position())
    }

    fn in_view(&self) -> f64 {
        (self.view - self.header).max(0.0) / self.item
    }

    fn last_position(&self) -> f64 {
        (self.count as f64 - self.in_view()).max(0.0)
    }

    fn travel(&self) -> f64 {
        (self.extent() - self.view).max(1.0)
    }

    fn is_scaled(&self) -> bool {
        self.extent() == MAX_EXTENT
    }

    fn offset(&self) -> i32 {
        let offsets = self.node.cast::<Element>().map(|element| [element.scroll_left(), element.scroll_top()]);
        offsets.unwrap_or_default()[self.direction as usize]
    }
}
