//! The mouse. A place is given as shares of an element's width and height.

use serde_json::{Value, json};

use super::Page;

impl Page {
    pub fn hover(&self, selector: &str, place: [f64; 2]) {
        self.driver.act("pointer", vec![self.move_to(selector, place)]);
    }

    pub fn click_at(&self, selector: &str, place: [f64; 2]) {
        self.driver.act("pointer", vec![self.move_to(selector, place), button("pointerDown"), button("pointerUp")]);
    }

    pub fn drag(&self, selector: &str, from: [f64; 2], to: [f64; 2]) {
        let halfway = [from[0].midpoint(to[0]), from[1].midpoint(to[1])];
        let [from, halfway, to] = [from, halfway, to].map(|place| self.move_to(selector, place));
        self.driver.act("pointer", vec![from, button("pointerDown"), halfway, to, button("pointerUp")]);
    }

    /// A positive distance scrolls down.
    pub fn wheel(&self, selector: &str, place: [f64; 2], pixels: i32) {
        let [x, y] = self.in_viewport(selector, place);
        self.driver.act("wheel", vec![json!({ "type": "scroll", "x": x, "y": y, "deltaX": 0, "deltaY": pixels })]);
    }

    fn move_to(&self, selector: &str, place: [f64; 2]) -> Value {
        let [x, y] = self.in_viewport(selector, place);
        json!({ "type": "pointerMove", "x": x, "y": y })
    }

    fn in_viewport(&self, selector: &str, [x, y]: [f64; 2]) -> [i64; 2] {
        let script = "const [element, x, y] = arguments, box = element.getBoundingClientRect();
            return [box.x + x * box.width, box.y + y * box.height].map(Math.round)";
        serde_json::from_value(self.driver.run(script, json!([self.element(selector), x, y]))).unwrap()
    }
}

fn button(action: &str) -> Value {
    json!({ "type": action, "button": 0 })
}
