//! Round numbers along a scale, and numbers rounded for people.

use crate::analysis::Scale;
use crate::human::significant;
use crate::model::DType;
use crate::sort;

#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    pub value: f64,
    /// How far along the axis, from 0 to 1.
    pub share: f64,
    pub text: String,
}

/// A number on the scale of `dtype`, with the digits that tell it from others `resolution` away.
pub fn number_text(dtype: &DType, value: f64, resolution: f64) -> String {
    match dtype {
        DType::DateTime(unit) => unit.date_text(value.round() as i64),
        _ if resolution > 0.0 => {
            let digits = value.abs().log10().floor() - resolution.log10().floor() + 1.0;
            significant(value, digits.clamp(3.0, 17.0) as usize)
        }
        _ => significant(value, 6),
    }
}

/// The same, with as many more digits as it takes not to be rounded out of `range`.
pub fn number_within(dtype: &DType, value: f64, resolution: f64, (min, max): (f64, f64)) -> String {
    let value = value.max(min).min(max);
    let texts = (0..17).map(|more| number_text(dtype, value, resolution / 10_f64.powi(more)));
    let is_inside = |text: &String| text.parse().map_or(true, |rounded: f64| (min..=max).contains(&rounded));
    texts.into_iter().find(is_inside).unwrap_or_else(|| significant(value, 17))
}

/// The least of 1, 2 or 5 times a power of ten that is at least `minimum`.
pub fn round_step(minimum: f64) -> f64 {
    let power = 10_f64.powf(minimum.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|step| *step >= minimum).unwrap_or(10.0 * power)
}

/// At most about `limit` ticks within `range`.
pub fn value_ticks(dtype: &DType, scale: Scale, range: (f64, f64), limit: f64) -> Vec<Tick> {
    let limit = limit.clamp(2.0, 40.0);
    let tick = |value: f64, resolution| Tick {
        value,
        share: scale.share(value, range),
        text: number_text(dtype, value, resolution),
    };
    let mut ticks: Vec<Tick> = Vec::new();
    if scale != Scale::Linear {
        let top = range.0.abs().max(range.1.abs()).log10().floor() as i32;
        let powers = (top - if scale == Scale::Log { 640 } else { 2 }..=top).map(|exponent| 10_f64.powi(exponent));
        let mut values: Vec<f64> = powers.flat_map(|power| [-power, power]).chain([0.0]).collect();
        values.retain(|value| (range.0..=range.1).contains(value));
        sort::by_key(&mut values, |value| sort::float_key(*value));
        for next in values.into_iter().map(|value| tick(value, 0.0)) {
            if ticks.last().is_none_or(|last| next.share - last.share >= 0.6 / limit) {
                ticks.push(next);
            }
        }
    }
    if ticks.len() < 2 {
        let minimum = range.1 / limit - range.0 / limit;
        let step = round_step(if matches!(dtype, DType::Float(_)) { minimum } else { minimum.max(1.0) });
        let values = (0..=limit as u32).map(|count| ((range.0 / step).ceil() + f64::from(count)) * step);
        ticks = values.filter(|value| *value <= range.1).map(|value| tick(value, step)).collect();
    }
    ticks
}
