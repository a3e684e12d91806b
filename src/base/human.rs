//! Sizes and counts as people read them.

/// `1,234,567`
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 row`, `2,000 rows`
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `2.4 MB`
pub fn bytes(size: u64) -> String {
    scaled(size, &[" B", " kB", " MB", " GB", " TB", " PB", " EB"])
}

/// `124M`
pub fn short_count(number: u64) -> String {
    scaled(number, &["", "k", "M", "B", "T", "P", "E"])
}

/// Rounded to this many digits, without trailing zeros.
pub fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits.max(1) - 1);
    let rounded = scientific.parse().unwrap_or(value);
    match rounded.abs() {
        // The largest floats round up to infinity.
        size if !size.is_finite() => scientific.to_lowercase(),
        size if size == 0.0 || (1e-4..10_f64.powi(digits.max(6) as i32)).contains(&size) => (rounded + 0.0).to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// To four significant digits, or to the unit below a million: `0.02113`, `1.2e-7`
pub fn figure(number: f64) -> String {
    if (1e3..1e6).contains(&number.abs()) { number.round().to_string() } else { significant(number, 4) }
}

/// `12 × 768 × 64`
pub fn shape(shape: &[u64]) -> String {
    match shape {
        [] => "scalar".to_owned(),
        _ => shape.iter().map(u64::to_string).collect::<Vec<_>>().join(" × "),
    }
}

/// In double quotes, with escapes for what cannot be seen. `{:?}` would also escape the vowel signs of Hindi or Thai.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.escape_debug().to_string().replace("\\'", "'"))
}

/// Whether a character could steer a terminal, or break or reorder the line that it stands in.
pub fn is_steering(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Sorts names with their numbers by value, so that `h.2` comes before `h.10`.
pub fn natural_key(name: &str) -> String {
    let mut key = String::new();
    for run in digit_runs(name) {
        if run.starts_with(|first: char| first.is_ascii_digit()) {
            key.extend(std::iter::repeat_n('0', 20_usize.saturating_sub(run.len())));
        }
        key += run;
    }
    key
}

/// `name` cut wherever digits begin or end.
pub fn digit_runs(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_digits = name.chars().next()?.is_ascii_digit();
        let run;
        (run, name) = name.split_at(name.find(|next: char| next.is_ascii_digit() != is_digits).unwrap_or(name.len()));
        Some(run)
    })
}

fn scaled(number: u64, units: &[&str; 7]) -> String {
    let mut value = number as f64;
    let mut unit = 0;
    while value >= 999.5 {
        value /= 1000.0;
        unit += 1;
    }
    let decimals = usize::from(unit > 0 && value < 9.95);
    format!("{value:.decimals$}{}", units[unit])
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_infinity_is_called_so() {
        assert_eq!([f64::MAX, f64::NEG_INFINITY, 1.2e-7].map(super::figure), ["1.798e308", "-inf", "1.2e-7"]);
    }
}
