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

/// `12 × 768 × 64`
pub fn shape(shape: &[u64]) -> String {
    match shape {
        [] => "scalar".to_owned(),
        _ => shape.iter().map(u64::to_string).collect::<Vec<_>>().join(" × "),
    }
}

fn scaled(number: u64, units: &[&str; 7]) -> String {
    let (mut value, mut unit) = (number as f64, 0);
    while value >= 999.5 {
        value /= 1000.0;
        unit += 1;
    }
    let decimals = usize::from(unit > 0 && value < 9.95);
    format!("{value:.decimals$}{}", units[unit])
}
