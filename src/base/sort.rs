//! One sort for the code that every visitor downloads, where each use of the standard one adds 10 kB.

/// Stable.
pub fn by_key<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    let mut order: Vec<(u64, usize)> = items.iter().map(key).zip(0..).collect();
    pairs(&mut order);
    for place in 0..order.len() {
        // An item from an earlier place has been swapped away from there.
        let mut source = order[place].1;
        while source < place {
            source = order[source].1;
        }
        order[place].1 = source;
        items.swap(place, source);
    }
}

#[inline(never)]
pub fn pairs(pairs: &mut [(u64, usize)]) {
    pairs.sort_unstable();
}

/// For a `BTreeMap` or a `BTreeSet`, whose own `collect` brings a sort along.
pub fn inserted<T, Tree: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}

/// In the order of [`f64::total_cmp`].
pub fn float_key(number: f64) -> u64 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 63 }
}
