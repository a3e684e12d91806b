//! Code that the browser downloads only when it is first needed.
//!
//! `scripts/build-site final` cuts each program at its [`part!`] expressions, and `www/parts.js` loads the pieces.
//! In every other build a part is simply there.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use web_time::Instant;

use crate::{Result, task};

/// The name of each part that reads a format begins with this. A shared page can do without those.
pub const READER_PREFIX: &str = "read_";

pub type Loading<T> = LocalBoxFuture<'static, Result<T>>;
pub type PartNames = BTreeSet<String>;

thread_local! {
    static RECORDED: RefCell<Option<Rc<RefCell<PartNames>>>> = const { RefCell::new(None) };
    static WAITED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// `part!("worker", name, Type, value)` is a [`Loading`] of `value`, which is a function or a table of functions.
/// Whatever the program reaches only through that value goes into the part of that name.
macro_rules! part {
    ($program:literal, $name:ident, $type:ty, $value:expr) => {{
        // The attribute expands to a foreign call, which the splitter then points at this function's body.
        #[cfg(split = $program)]
        #[wasm_split_helpers::wasm_split($name, fallible)]
        fn $name() -> $crate::Result<$type> {
            Ok($value)
        }
        #[cfg(not(split = $program))]
        async fn $name() -> $crate::Result<$type> {
            Ok($value)
        }
        $crate::part::tracked(stringify!($name), Box::pin($name()))
    }};
}
pub(crate) use part;

/// `call_in!(name, function(argument: Type, ..) -> Output)` calls an async function that is kept in a part of the
/// worker, and gives a future of its result. Arguments borrow for `'a`.
macro_rules! call_in {
    ($name:ident, $($function:ident)::+ ($($argument:ident: $type:ty),*) -> $output:ty) => {
        async {
            // The first parameter gives `'a` a use if no argument does.
            type Boxed = for<'a> fn(&'a (), $($type),*) -> futures::future::LocalBoxFuture<'a, $crate::Result<$output>>;
            let function = $crate::part::part!("worker", $name, Boxed, |_, $($argument),*| {
                Box::pin($($function)::+($($argument),*))
            });
            function.await?(&(), $($argument),*).await
        }
    };
}
pub(crate) use call_in;

pub(crate) fn tracked<T: 'static>(name: &'static str, loading: Loading<T>) -> Loading<T> {
    Box::pin(async move {
        if let Some(names) = RECORDED.with_borrow(Clone::clone) {
            names.borrow_mut().insert(name.to_owned());
        }
        let began = Instant::now();
        let loaded = loading.await;
        WAITED.set(WAITED.get() + began.elapsed());
        loaded
    })
}

/// Runs `work`, and names the parts that it asked for, whether or not they were loaded already.
pub async fn recording<T>(work: impl Future<Output = T>) -> (T, PartNames) {
    let names = Rc::<RefCell<PartNames>>::default();
    let output = task::with_local(&RECORDED, names.clone(), work).await;
    (output, names.take())
}

/// How long this thread has waited for parts, in all.
pub fn time_waited() -> Duration {
    WAITED.get()
}

#[cfg(target_arch = "wasm32")]
impl From<wasm_split_helpers::SplitLoaderError> for crate::Error {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Self {
        #[wasm_bindgen::prelude::wasm_bindgen]
        extern "C" {
            /// From `www/parts.js`, since the loader's own error holds no reason.
            #[wasm_bindgen(js_namespace = parts, js_name = lastFailure)]
            fn last_failure() -> String;
        }
        Self::PartUnavailable(last_failure())
    }
}
