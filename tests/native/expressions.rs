//! An expression has the value that NumPy gives it, or is refused at the place of its mistake.

use crate::support::Scratch;

/// `x` at /x, with the value of `expr` as `value`, for `check` to look at.
fn check_value(scratch: &Scratch, file: &str, expr: &str, check: &str) {
    scratch.ndpeek(&["export", file, "/x", "--expr", expr, "-o", "value.npy"]).success();
    scratch.python(&format!("x, value = np.load('{file}')['x'], np.load('value.npy')\n{check}"));
}

#[test]
fn random_expressions_equal_numpy_in_every_storage() {
    let ndpeek = env!("CARGO_BIN_EXE_ndpeek");
    let code = format!("import expressions\nfor fault in expressions.faults({ndpeek:?}, 1, 48): print(fault)");
    let faults = Scratch::with("").python(&code);
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn values_that_span_many_tiles_equal_numpy() {
    let scratch = Scratch::with("np.savez('a.npz', x=np.random.default_rng(0).normal(3, 1, (9000, 260)).astype('f4'))");
    let cases = [
        ("x.std(0)", "w.std(0)"),
        ("x.T.argmax(1)", "w.argmax(0)"),
        ("(x - x.mean(0))[::-7]", "(w - w.mean(0))[::-7]"),
        ("softmax(x, 0)[-5:]", "(np.exp(w) / np.exp(w).sum(0))[-5:]"),
        ("x[:, :9].T @ x", "w[:, :9].T @ w"),
        ("x.reshape(-1, 13, 4).sum((0, 2))", "w.reshape(-1, 13, 4).sum((0, 2))"),
        ("cosine(x, x[17])", "w @ w[17] / np.linalg.norm(w, axis=1) / np.linalg.norm(w[17])"),
        ("svdvals(x[:, :40])", "np.linalg.svdvals(w[:, :40])"),
    ];
    for (expr, numpy) in cases {
        let check = format!("w = x.astype('f8')\nnp.testing.assert_allclose(value, {numpy}, 1e-9, 1e-12, strict=True)");
        check_value(&scratch, "a.npz", expr, &check);
    }
}

#[test]
fn small_singular_values_keep_their_digits() {
    let scratch = Scratch::with(
        "u, _, v = np.linalg.svd(np.random.default_rng(0).normal(size=(3000, 12)), full_matrices=False)
np.savez('a.npz', x=u * 10.0 ** -np.arange(12) @ v)",
    );
    for expr in ["svdvals(x)", "svdvals(x.T)"] {
        check_value(&scratch, "a.npz", expr, "np.testing.assert_allclose(value, 10.0 ** -np.arange(12), 1e-4)");
    }
}

#[test]
fn principal_components_are_those_of_the_centred_rows() {
    let scratch =
        Scratch::with("np.savez('a.npz', x=np.random.default_rng(0).normal(1e4, 1, (500, 8)) * np.arange(1, 9))");
    let check = "u, s, _ = np.linalg.svd(x - x.mean(0), full_matrices=False)
np.testing.assert_allclose(abs(value), abs(u * s)[:, :3], atol=1e-7)";
    check_value(&scratch, "a.npz", "pca(x, 3)", check);
}

#[test]
fn a_star_stacks_matches_in_natural_order() {
    let scratch = Scratch::with("np.savez('a.npz', x=[0], **{f'h.{n}.w': [n, -n] for n in (10, 2, 1)})");
    check_value(&scratch, "a.npz", "field('/h.*.w')", "assert value.tolist() == [[1, -1], [2, -2], [10, -10]]");
}

#[test]
fn a_mistake_is_named_and_nothing_is_run() {
    let scratch = Scratch::with("np.savez('a.npz', x=np.ones((3, 4)), t=['a'], nan=[[np.nan]])");
    let cases = [
        ("x[[0, 2]]", "list"),
        ("x.mean(2)", "no axis 2"),
        ("x + x.T", "broadcast"),
        ("x @ x", "4"),
        ("x.reshape(5, -1)", "12"),
        ("field('/none')", "none"),
        ("field('/t') + 1", "needs numbers"),
        ("svdvals(field('/nan'))", "NaN"),
        ("__import__('os').system('touch ran')", "__import__"),
        ("x.mean(0", "closing bracket"),
        (&format!("{}x{}", "(".repeat(5000), ")".repeat(5000)), "400"),
    ];
    for (expr, cause) in cases {
        let refusal = scratch.ndpeek(&["export", "a.npz", "/x", "--expr", expr, "-o", "value.npy"]).refusal();
        assert!(refusal.contains(cause), "{expr}: {refusal}");
    }
    assert_eq!(scratch.contents().len(), 2);
}
