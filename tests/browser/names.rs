//! Fields and files with like names can be told apart, and come in the order that people expect.

use crate::arrays::saved;
use crate::harness::{Page, key};
use crate::support::python;

/// The pieces of each long name that are shown whole.
fn uncut(page: &Page, selector: &str) -> Vec<String> {
    let whole =
        "[...name.children].filter(piece => piece.scrollWidth <= piece.clientWidth).map(piece => piece.textContent)";
    let names = format!("[...document.querySelectorAll('{selector} .fitted')].map(name => {whole}.join(''))");
    serde_json::from_value(page.eval(&names)).unwrap()
}

#[test]
fn long_names_keep_what_tells_them_apart() {
    let page = Page::new();
    let names = "**{f'model.diffusion_model.output_blocks.{n}.1.transformer_blocks.0.attn.to_q.weight': [n] for n in range(14)}";
    page.open(&saved(&page, "", names), "", "&view=overview&search=attn%20to_q");
    page.wait_for_text(".finder", "14 found");
    for selector in [".tree", ".arrays"] {
        let shown = uncut(&page, selector);
        assert!(shown.len() > 5, "{selector}: {shown:?}");
        assert!(shown.iter().zip(0..).all(|(name, n)| name.contains(&format!("{n}.1."))), "{selector}: {shown:?}");
    }
}

#[test]
fn a_whole_number_ranks_first() {
    let page = Page::new();
    let names = "**{f'layers.{layer}.experts.{expert}.w': [0] for layer in (15, 2, 5) for expert in (12, 5, 2)}";
    page.open(&saved(&page, "", names), "", "&search=layers%205%20experts%202");
    page.wait_for_text(".finder", "found");
    page.click(".finder input");
    page.press(&[key::ENTER]);
    page.settle_on("/layers.5.experts.2.w");
}

#[test]
fn files_sort_by_their_numbers_and_the_first_opened_is_a() {
    let page = Page::new();
    let code = "import os, numpy as np
os.mkdir('run')
for step in 1000, 200, 100: np.savez(f'run/step-{step}.npz', w=[1], **({'new': [2]} if step > 100 else {}))";
    python(page.files(), code);
    page.pick(&[&page.files().join("run")]);
    page.wait_until("the files", || {
        (page.texts(".tree .name") == ["run", "step-100.npz", "step-200.npz", "step-1000.npz"]).then_some(())
    });

    page.visit("");
    for name in ["step-100.npz", "step-200.npz"] {
        page.pick(&[&page.files().join("run").join(name)]);
        page.wait_for_text("main h1", name);
    }
    page.fill("Search", "new");
    page.wait_for_text(".tree .above", "step-200.npz");
    page.click_on("Compare");
    page.wait_for_text("[data-change=added]", "new");
}

#[test]
fn hindi_is_text_and_a_column_leaves_its_table_folded() {
    let page = Page::new();
    let code = "import zanj; zanj.ZANJ().save({'config': {'word': 'हिन्दी'}, 'log': [{'loss': n} for n in range(300)]}, 'a.zanj')";
    python(page.files(), code);
    page.open(&page.files().join("a.zanj"), "/config", "&view=document");
    page.wait_for_text(".document", "\"हिन्दी\"");
    page.open(&page.files().join("a.zanj"), "/log/loss", "");
    assert_eq!(page.texts(".tree .name").last().unwrap(), "log");
}
