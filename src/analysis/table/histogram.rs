//! A histogram small enough to keep for each of thousands of columns, made in one pass with no range known beforehand.
//! Its bins are a power of two wide, so that when the range grows they merge exactly.

const BINS: usize = 32;

#[derive(Default)]
pub struct StreamingHistogram {
    counts: [u64; BINS],
    /// Bins to the unit; zero until there is a value.
    scale: f64,
    /// The first bin's lower edge, times the scale.
    origin: f64,
    low: f64,
    high: f64,
}

impl StreamingHistogram {
    /// `value` is finite.
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.scale == 0.0 {
            *self = Self { scale: 2_f64.powi(512), low: value, high: value, ..Self::default() };
            self.cover();
        }
        self.low = self.low.min(value);
        self.high = self.high.max(value);
        if !(0.0..BINS as f64).contains(&(value * self.scale - self.origin)) {
            self.cover();
        }
        self.counts[self.bin(value)] += 1;
    }

    fn bin(&self, value: f64) -> usize {
        ((value * self.scale - self.origin) as usize).min(BINS - 1)
    }

    /// Moves and widens the bins until they hold the whole range.
    #[cold]
    fn cover(&mut self) {
        let counts = std::mem::take(&mut self.counts);
        let Self { scale, origin, .. } = *self;
        while !(0.0..BINS as f64).contains(&(self.high * self.scale - (self.low * self.scale).floor())) {
            self.scale /= 2.0;
        }
        self.origin = (self.low * self.scale).floor();
        for (bin, count) in counts.into_iter().enumerate() {
            self.counts[self.bin((origin + bin as f64) / scale)] += count;
        }
    }

    /// From the bin of the least value to that of the greatest.
    pub fn bars(&self) -> Vec<u64> {
        let end = self.counts.iter().rposition(|count| *count > 0).map_or(0, |last| last + 1);
        self.counts[..end].to_vec()
    }

    pub fn range(&self) -> (f64, f64) {
        (self.low, self.high)
    }
}
